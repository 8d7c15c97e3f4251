from xai_core.views.labels import distinct_labels

START = "Tell us about a time in your last job when you had to "


def test_long_names_are_shown_from_where_they_differ():
    names = ["Q1", START + "calm a customer", START + "lead a team", "Why " * 12]
    assert list(distinct_labels(names).values()) == [
        "Q1",
        "2. …calm a customer",
        "3. …lead a team",
        "4. Why Why Why Why Why Why Why…",
    ]
