from policy import masks, sensitive


def test_a_fields_name_is_judged_once_however_many_rows_have_it(monkeypatch):
    judged, pattern = [], sensitive._FIELD

    class Watched:
        def search(self, name):
            judged.append(name)
            return pattern.search(name)

    monkeypatch.setattr(sensitive, "_FIELD", Watched())
    sensitive._names_a_detail.cache_clear()

    shown = masks.masked({"rows": [{"sku": "lamp", "homePhone": "ask"}] * 500})

    assert shown == {"rows": [{"sku": "lamp", "homePhone": masks.HIDDEN}] * 500}
    assert (judged.count("sku"), judged.count("home_phone")) == (1, 1)
