from decisions import access, looking


def test_about_and_a_look(desk):
    desk.change_action("order.tag", subject=f'"{desk.email("lead")}"', people=f'["{desk.email("owner")}"]')
    _, decision = desk.tag()
    lead, owner = desk.person("lead"), desk.person("owner")
    assert list(access.about(lead)) == list(access.about(owner)) == [decision]
    for _ in range(2):
        looking.note(owner, [lead.email, owner.email, "x@y.test"], "opened it", decision=decision)
    assert [look.who for look in looking.log(lead, 5).lines] == [owner.name]
    assert not looking.at(owner)
