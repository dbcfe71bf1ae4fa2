import tomllib

from tests.support.install import CHECKOUT


def test_the_image_is_built_from_all_that_the_wheel_needs_and_nothing_else():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    rules = (CHECKOUT / ".dockerignore").read_text().splitlines()

    let_in = {rule[1:] for rule in rules if rule.startswith("!")}

    files = {"LICENSE", project["project"]["readme"], "pyproject.toml", "requirements.lock"}
    assert "*" in rules and let_in == {*wheel["packages"], *wheel["force-include"], *files}
