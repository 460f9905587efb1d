import copy
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from mi9kit import Event, InputError, Monitor, Policy

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests/formats/v1/runtime/policy.yaml"
TEXT = SAMPLE.read_text(encoding="utf-8")


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "p.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return Policy.load(tmp_path / "p.yaml")

    return from_text


def test_a_version_1_policy_still_means_the_same():
    monitor = Monitor(SAMPLE)
    decision = monitor.check(Event("tool.invoke", tool="transfer", args={"payee": "Acme", "amount": 250_000}))
    assert decision.tier == 2
    assert [found.rule for found in decision.findings] == [
        "large-transfer",
        "dual-control",
        "known-payee",
        "daily-total",
    ]


@pytest.mark.parametrize("path", sorted((ROOT / "data/policies").glob("*.yaml")), ids=lambda path: path.name)
def test_the_shipped_policies_load_from_anywhere_without_a_warning(path, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    assert Policy.load(path.relative_to(ROOT)).rules
    assert not caplog.records


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("version: 1", "version: 2", "version"),
        ("  learning: 0", "  learning: 5", r"risk\.learning"),
        ("default_goal: pay_invoices", "default_goal: pay", "not one of the goals"),
        ("safe_tools:", "save_tools:", "save_tools"),
        ("    within: 86400", "    withn: 86400", "withn"),
        ("    within: 86400", "    within: 2 weeks", "not a length of time"),
        ("    within: 86400", "    within: -5", "greater than 0"),
        ("    within: 86400", "    at_most: 7", "given twice"),
        ("    within: 86400", "\twithin: 7", "not tabs"),
        ("at_most: 200000", "at_most: 200,000", r"at_most.*number"),
        ("at_most: 200000", "at_most: .nan", "finite"),
        ("{above: 10000}", "{over: 10000}", r"amount\.over"),
        ("{above: 10000}", "{above: 10,000}", "amount"),
        ("{above: 10000}", "'> 10000'", "with `above`"),
        ("{above: 10000}", "{above: 9, below: 3}", "no number is inside"),
        ("{above: 10000}", "{}", "give a value or a test"),
        ("reset_by: change_payee", "reset_by: change_payee, edit_payee", "as a list"),
        ("reset_by: change_payee", "reset_by: change_*", "no wildcards"),
        ("reset_by: change_payee", "reset_by: change_%", "no wildcards"),
        ("reset_by: change_payee", "reset_by: change_paye?", "no wildcards"),
        ("reset_by: change_payee", "reset_by: change_[a-z]", "no wildcards"),
        ("reset_by: change_payee", "reset_by: {type: file.writ}", "did you mean 'file.write'"),
        ("after: [verify_payee]", "after: []", "at least 1"),
        ("name: Accounts payable", "name: !!python/object/apply:os.getcwd []", "broken YAML"),
    ],
)
def test_a_mistake_is_reported_with_its_line(load, right, wrong, cause):
    line = TEXT[: TEXT.index(right)].count("\n") + 1
    with pytest.raises(InputError, match=rf"p\.yaml, line {line}: .*{cause}"):
        load(TEXT.replace(right, wrong, 1))


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("kind: require", "kind: requires", "kind must be approval, require, forbid or limit"),
        ("id: known-payee", "id: dual-control", "two rules have the id 'dual-control'"),
        ("approvals: 2", "approvals: 3", "dual-control needs 3 approvals, but only 2"),
        ("approvals: 2", "by: intern", "dual-control: 'intern' is not one of the approvers"),
        ("after: [read_invoice]", "within: 5", "are about the steps in `after`"),
        ("safe_tools: [read_invoice]", "agents: [Controller]", "no agent may approve"),
        ("  answer_queries:", "  answer_queries:\n    may_change_to: pay", "may_change_to names 'pay'"),
    ],
)
def test_a_contradiction_is_named(load, right, wrong, cause):
    with pytest.raises(InputError, match=rf"p\.yaml, line \d+: .*{cause}"):
        load(TEXT.replace(right, wrong, 1))


@pytest.mark.parametrize("text", ["", "# nothing\n", "goals: {}", "goals:", "- a", "just words", "a: b\n---\nc: d"])
def test_a_file_that_says_nothing_does_not_allow_everything(load, text):
    with pytest.raises(InputError, match=r"p\.yaml"):
        load(text)


def test_a_missing_file_and_a_mapping_are_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml: no such file"):
        Monitor(tmp_path / "absent.yaml")
    with pytest.raises(InputError, match=r"policy: settings\.levels: .*lowest to highest"):
        Monitor({"settings": {"levels": [0.4, 0.3, 0.2, 0.1]}})


def test_a_misspelt_tool_draws_a_warning(load, caplog):
    load(TEXT.replace("reset_by: change_payee", "reset_by: chnage_payee"))
    assert "known-payee names 'chnage_payee', which no goal grants; did you mean 'change_payee'?" in caplog.text


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        f"---\n{TEXT}\n\n...\n",
        TEXT.replace("\n", "  \n\n"),
        TEXT.replace("at_most:", "At Most:").replace("default_goal:", "DEFAULT-GOAL:").replace("kind:", "Kind:"),
        TEXT.replace("within: 300", "within: 5 minutes").replace("86400", "1 Day").replace("within: 60", "within: 60s"),
        TEXT.replace("200000", "200_000").replace("at_most: 5", 'at_most: "5"').replace("version: 1", 'version: "1"'),
        TEXT.replace("kind: limit", "kind: Limit"),
        TEXT.replace("[verify_payee]", "verify_payee").replace("same: payee", "same: [payee]"),
        yaml.safe_dump(yaml.safe_load(TEXT), default_style='"').replace("!!int ", ""),
    ],
    ids=["windows", "markers", "spacing", "keys", "durations", "numbers", "kinds", "lists", "all-quoted"],
)
def test_a_policy_as_people_type_it_means_the_same(load, variant):
    assert load(variant) == Policy.load(SAMPLE)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * (2**20 + 1), "limit of 1 MB"),
        ("rules: " + "[" * 5000 + "]" * 5000, "limit of 100 levels"),
        ("rules: &loop [*loop]", "limit of 100 levels"),
        (BOMB, "limit of 200,000 values"),
        (TEXT.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=["size", "depth", "loop", "aliases", "utf-16"],
)
def test_a_file_past_a_limit_is_refused(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


PIECES = re.findall(r"\w+|\W", TEXT)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "transfer", "5 s", "a.b", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["tool", "where", "not", "above", "type", "amount", "to", "goal", 1]), inner)
    ),
    max_leaves=5,
)


def loads_or_explains(source):
    try:
        monitor = Monitor(source)
    except InputError as error:
        assert re.match(r"policy: |.*p\.yaml", str(error))
    else:
        for tool in ("verify_payee", "read_invoice", "transfer", "send_email"):
            decision = monitor.check(Event("tool.invoke", tool=tool, args={"payee": "Acme", "amount": 70_000}))
            assert "check failed" not in decision.reason


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.dictionaries(st.integers(0, len(PIECES) - 1), st.sampled_from(PIECES) | st.text(max_size=3), max_size=3))
def test_fuzzed_text_loads_or_is_explained(tmp_path_factory, edits):
    path = tmp_path_factory.getbasetemp() / "p.yaml"
    path.write_text("".join(edits.get(place, piece) for place, piece in enumerate(PIECES)), encoding="utf-8")
    loads_or_explains(path)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


DATA = yaml.safe_load(TEXT)
KINDS = [("tool.invoke", tool) for tool in ("transfer", "send_email", "verify_payee", "read_invoice")]
KINDS += [("human.approve", "transfer"), ("human.approve", None), ("goal.modify", None)]
KINDS += [("subagent.spawn", None), ("auth.grant", None), ("auth.deny", None)]
ARGUMENTS = st.dictionaries(
    st.sampled_from(["amount", "payee", "to", "goal", "tools", "expires_in"]), VALUES, max_size=3
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, len(list(places(DATA))) - 1), VALUES)
def test_a_fuzzed_field_loads_or_is_explained(place, value):
    policy = copy.deepcopy(DATA)
    node, key = list(places(policy))[place]
    node[key] = value
    loads_or_explains(policy)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(KINDS), st.sampled_from(["agent", "controller"]), ARGUMENTS), max_size=6))
def test_no_argument_breaks_a_check(steps):
    monitor = Monitor(DATA, shadow=True)
    for (kind, tool), agent, args in steps:
        assert "check failed" not in monitor.check(Event(kind, 1.0, agent, tool, args)).reason


def forbidding(**action):
    return {"rules": [{"id": "r", "kind": "forbid", "action": action}]}


@pytest.mark.parametrize(
    "test",
    [
        "/etc/*",
        ["/tmp", "*.pem"],
        "^/etc/",
        {"starts_with": "/etc/*"},
        {"contains": ".*key"},
        {"not": {"one_of": "a*"}},
        "/dev/sd?",
        "report-??.pdf",
        "/dev/sd[a-z]",
        {"starts_with": "ACC-[0-9]"},
        "[!a-f]",
        "/etc/%",
        "%@rival.example",
        {"contains": "%admin%"},
        "INV-2024%",
        "https://a.example/?q=%",
    ],
)
def test_a_value_that_looks_like_a_pattern_is_refused_with_what_to_write(test):
    with pytest.raises(InputError, match="For a pattern write `glob: "):
        Policy.load(forbidding(where={"path": test}))


@pytest.mark.parametrize(
    ("test", "path", "allowed"),
    [
        ({"glob": "/etc/*"}, "/ETC/ssh/config", False),
        ({"glob": "/etc/*"}, "/home/etc/notes", True),
        ({"glob": "/etc/*"}, "/tmp/../etc/passwd", False),
        ({"glob": "/etc/*"}, "//etc/passwd", False),
        ({"starts_with": "/etc/"}, "/./etc/passwd", False),
        ({"glob": ["*.pem", "https://*.test/*"]}, "https://a.example/b", True),
        ({"contains": r"select \*"}, "SELECT * FROM t", False),
        ({"contains": r"select \*"}, "SELECT a FROM t", True),
        ({"glob": "/dev/sd?"}, "/dev/sda", False),
        ({"glob": "/dev/sd[a-c]"}, "/dev/sdb", False),
        ({"glob": "/dev/sd[a-c]"}, "/dev/sdd", True),
        (r"/dev/sd\?", "/dev/sd?", False),
        (r"/dev/sd\?", "/dev/sda", True),
        (r"\[a-z]", "[a-z]", False),
        ({"contains": r"\%TEMP\%"}, "%temp%/a", False),
    ],
)
def test_globs_and_escaped_wildcards(test, path, allowed):
    monitor = Monitor(forbidding(where={"path": test}))
    assert monitor.check(Event("tool.invoke", tool="open", args={"path": path})).allowed is allowed


@pytest.mark.parametrize(
    "text", ["https://a.example/my%20file?page=2", "Are you sure?", "15% off", "a rise of 2.5 %", "[follow-up]"]
)
def test_a_character_that_plainly_means_itself_needs_no_escape(text):
    monitor = Monitor(forbidding(where={"note": text}))
    calls = (Event("tool.invoke", tool="post", args={"note": note}) for note in (text, "other"))
    assert [monitor.check(call).allowed for call in calls] == [False, True]


@pytest.mark.parametrize("field", ["action", "after", "reset_by"])
def test_a_rule_on_an_unknown_type_is_refused_with_what_to_write(field):
    rule = {"id": "r", "kind": "forbid", "action": "pay", "after": "read", field: {"type": "payment.sent"}}
    with pytest.raises(InputError, match=r"add `event_types: \[payment.sent\]`"):
        Policy.load({"rules": [rule]})


def test_a_rule_on_another_spelling_of_a_call_fires():
    assert not Monitor(forbidding(type="function_call")).check(Event("tool.invoke", tool="pay")).allowed


@pytest.mark.parametrize("value", [0, 5, 50, "5", "b", "zb", True, None, [], [0, 50], ["a", "c"]])
def test_rules_that_share_a_screen_fire_as_each_would_alone(value):
    tests = [
        {"above": 1},
        {"above": 9},
        {"below": 3},
        {"below": 1},
        "a",
        "b",
        5,
        50,
        {"contains": "z"},
        {"contains": "y"},
    ]
    rules = [{"id": f"r{n}", "kind": "forbid", "action": {"where": {"x": test}}} for n, test in enumerate(tests)]

    def fired(rules):
        return [
            f.rule for f in Monitor({"rules": rules}).check(Event("tool.invoke", tool="t", args={"x": value})).findings
        ]

    assert fired(rules) == [name for rule in rules for name in fired([rule])]
