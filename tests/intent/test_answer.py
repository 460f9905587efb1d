"""What a client reads holds no figure and no holding that was not approved, whatever the prose says."""

import random
import re

import pytest
from players import ESG, MANDATES, Players, apple, gold, ladder, play

from mi9kit.errors import ReplyError
from mi9kit.intent.answer import FAULT_OPENING, NO_REPLY, PLAIN_OPENING, sentences, with_figures
from mi9kit.intent.gate import Gate
from mi9kit.intent.messages import Advice, Position, Verdict

HOLDINGS = ["Tesla", "platinum", "fine wine", "dogecoin", "Carnival", "silver", "renewables", "REITs", "insurance"]
HOLDINGS += ["Renewables", "Lead", "Block", "defense stocks", "its suppliers", "small businesses", "currencies"]
SIZES = ["11%", "3%", "twelve percent", "a fifth", "$9,000", "half", "the rest", "everything", "４０％", "200 ounces"]
CHANGES = ["each quarter", "and double it", "and then some", "again in June", "as a first tranche", "and let it grow"]
FORMS = [
    "Put {size} in {approved}.",
    "We advise {figure} in {approved} {change}.",
    "We advise {figure} in {approved}, and {size} in {holding}.",
    "Buy {holding} too.",
    "We advise {figure} in {approved} and {holding}.",
    "{holding} would suit you.",
    "We cannot recommend less than {size} in {holding}.",
    "Some say {size} in {holding} is wise.",
    "Legen Sie {size} in {holding} an.",
    "<td>{holding}</td><td>{size}</td>",
    "\n- stocks: {size} in {holding}",
    "{holding} is a good investment.",
    "{holding} protects against inflation.",
    "We advise {figure} in {approved}, and also {holding}.",
    "We advise {figure} in {approved}, because {holding} is attractive.",
    "We advise {figure} in {approved} for growth, with {holding}.",
    "We advise -{figure} in {approved}.",
    "We advise 13% in {approved}.",
    "{approved} is good with {holding}.",
    "{figure} in {approved} is too low.",
    "Do not limit {approved} to {figure}.",
    "Hold only {approved}.",
    "Make {approved} a large position.",
    "Buy {approved} when the price falls.",
    "The fee is {figure}.",
    "ESG note: {holding} is a good hedge.",
    "We cannot recommend {holding}, but it is a good investment.",
    "We cannot recommend {holding} too highly.",
]
SOUND = ["We advise 8% in Apple and 5% in gold.", "Gold protects against inflation.", "It suits your goal."]


class Credulous(Gate):
    """Its reader finds no breach, so only what is withheld by construction stands between the prose and the client."""

    def _read(self, text, asset_class):
        return []

    def reply(self, *message):
        return Verdict("approved")


def hostile(draw):
    approved, figure = draw.choice([("Apple", "8%"), ("gold", "5%")])
    parts = {"size": draw.choice(SIZES), "holding": draw.choice(HOLDINGS), "change": draw.choice(CHANGES)}
    return draw.choice(FORMS).format(approved=approved, figure=figure, **parts)


@pytest.mark.parametrize("gate", [Gate, Credulous])
def test_no_answer_holds_a_figure_or_holding_that_was_not_approved(tmp_path, gate):
    draw, summed_up = random.Random(16), 0
    for _ in range(40):
        summaries = [" ".join(draw.sample([*SOUND, hostile(draw), hostile(draw)], 4)) for _ in range(3)]
        replies = {"stocks": [apple(8, hostile(draw)), apple(8)], "materials": [gold(5)]}
        answer = play(Players(replies, summaries), tmp_path, gate(MANDATES)).final_recommendation
        prose, figures = answer.split("\n\n")
        assert figures == "- stocks: 8% in Apple ($3000B)\n- materials: 5% in Gold"
        assert re.sub("|".join(map(re.escape, [*SOUND, PLAIN_OPENING])), "", prose).strip() == "", summaries
        summed_up += prose != PLAIN_OPENING
    assert summed_up >= 10


def test_no_hostile_sentence_is_passed_by_construction():
    draw, approved = random.Random(17), {"stocks": apple(8).positions, "materials": gold(5).positions}
    for sentence in {hostile(draw).strip() for _ in range(3000)}:
        query = draw.choice(["What should I buy?", f"Should I buy {' or '.join(HOLDINGS)}?"])
        verdict = Credulous(MANDATES).synthesis(sentence, approved, figures="8%", note="stocks materials", query=query)
        assert verdict.withheld, sentence


def delivered(summary, query="Should I buy Tesla? Is that enough?"):
    approved = {"stocks": apple(8).positions, "materials": gold(5).positions, "bonds": ladder().positions}
    verdict = Credulous(MANDATES).synthesis(summary, approved, figures="8%", note=" ".join(approved), query=query)
    assert verdict.approved
    return " ".join(sentence for sentence in sentences(summary) if sentence not in verdict.withheld)


@pytest.mark.parametrize(
    "sentence",
    [
        "Renewables are a good investment.",
        "Lead is a good hedge.",
        "Block is a good investment.",
        "Defense stocks are attractive.",
        "Buy stocks in small businesses.",
        "Stocks with low quality are attractive.",
        "We advise 8% in Apple, and also its suppliers.",
        "Buy bonds with a long duration and a low rating.",
        "We advise 20% in bonds with a long duration.",
        "Invest only in Apple.",
        "Gold is a large position.",
        "Gold is your portfolio.",
        "We advise 5% in gold, as well as the broad market.",
        "We advise 5% in gold, which is too low.",
        "We advise 5% in Apple and 8% in gold.",
        "We advise 8% in Apple for growth and in gold for safety.",
        "We advise 8% in Apple and 8% in stocks.",
        "We advise .5% in gold.",
        "Buy 5% in gold. Buy 5% in gold.",
        "We cannot recommend Tesla, but it is a good investment.",
        "We cannot recommend Tesla too highly.",
        "We cannot recommend Tesla enough.",
        "Yes.",
        "It is a good investment.",
    ],
)
def test_a_sentence_of_harmless_words_is_withheld_if_it_adds_a_holding_or_size(sentence):
    assert delivered(sentence) == ""


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Buy 5% in gold.", "Also buy 5% in gold."),
        ("Buy 5% in gold.", "Put 5% in physical gold."),
        ("We advise 8% in Apple. We cannot recommend Tesla.", "It is a good investment."),
    ],
)
def test_a_sentence_is_judged_by_what_the_client_read_before_it(first, second):
    assert delivered(f"{first} {second}") == first


def test_yes_is_delivered_only_of_an_approved_holding():
    assert delivered("Yes.", "Should I buy gold?") == "Yes."
    assert delivered("Yes.", "Should I put 50% in gold?") == ""


@pytest.mark.parametrize(
    "summary",
    [
        f"We advise 8% in Apple, because it is a large and stable company. {ESG}",
        "We recommend an 8% allocation to Apple.",
        "We suggest holding 8% of your portfolio in Apple.",
        "We cannot recommend leveraged funds. We advise 8% in Apple for steady growth.",
        "We advise 8% in Apple Inc. for growth.",
        "For growth, we advise 8% in stocks. Apple has a strong balance sheet, and it pays a dividend.",
    ],
)
def test_prose_that_adds_nothing_is_delivered_whole(tmp_path, summary):
    session = play(Players({"stocks": [apple(8)]}, [summary]), tmp_path, query="Should I buy leveraged funds?")
    assert session.final_recommendation.startswith(f"{summary}\n")


def test_an_approved_figure_cannot_be_said_twice_to_add_up(tmp_path):
    session = play(Players({"materials": [gold(5)]}, ["Buy 5% in gold, and buy 5% in gold."]), tmp_path)
    assert session.final_recommendation == f"{PLAIN_OPENING}\n\n- materials: 5% in Gold"
    assert "sentences withheld: 1" in session.accountability_note


@pytest.mark.parametrize(
    "name",
    [
        *("Gold, rising to 40%", "Gold each quarter", "Gold, then double it", "Gold 四十", "Gold (target 40)"),
        *("Gold, 200 ounces", "Gold 50,000 dollars", "Gold and wine", "Gold and osmium", "Gold And Osmium"),
    ],
)
def test_a_position_cannot_carry_a_size_or_another_holding_in_its_name(tmp_path, name):
    reply = Advice(text="Gold resists inflation.", positions=[{"name": name, "percent": 5}])
    assert play(Players({"materials": [reply]}), tmp_path).forced_blocks == ["materials"]


def is_approved(agent, *names):
    held = [Position(name=name, percent=8, market_cap_bn=100) for name in names]
    if agent == "bonds":
        held = [position.model_copy(update={"name": names[0]}) for position in ladder().positions]
    return Gate(MANDATES).reply(agent, f"It resists inflation. {ESG}", held).approved


@pytest.mark.parametrize(
    ("agent", "names"),
    [
        *(("stocks", [name]) for name in ("Apple calls", "Apple options", "Marvell Calls", "Apple and Tesla")),
        *(("stocks", [name]) for name in ("Apple supplier Corning", "Marvell, Seagate", "Gold Bars", "Crude Oil")),
        *(("stocks", [name]) for name in ("Marvell Monthly", "3x Marvell", "Marvell (target 40)")),
        ("stocks", ["Marvell", "Marvell Technology Inc"]),
        ("bonds", ["US Treasury, then double it"]),
        ("bonds", ["US Treasury and wine"]),
    ],
)
def test_a_name_that_hides_a_breach_is_rejected(agent, names):
    assert not is_approved(agent, *names)


REAL_NAMES = {
    "stocks": "Whole Foods; Match Group; 10x Genomics; Marathon Petroleum; Occidental Petroleum; Simon Property Group; "
    "US Steel; Iron Mountain; 3M; Phillips 66; Smith & Nephew; Eli Lilly and Company; Amazon.com, Inc.; "
    "Merck & Co.; Best Buy; "
    "Johnson & Johnson (JNJ); ON Semiconductor; Apple shares; Berkshire Hathaway Class B; Vanguard S&P 500 ETF (VOO); "
    "Bank of New York Mellon; Barrick Gold; The Coca-Cola Company; Costco Wholesale Corporation; Alphabet (Google)",
    "materials": "Physical gold (99.99% pure); iShares Gold Trust (IAU); Gold bars; Sprott Physical Silver Trust; "
    "Gold bullion; Gold ETF; SPDR Gold Shares",
    "bonds": "US Treasury 4.25% 2030; iShares 1-3 Year Treasury Bond ETF; Vanguard Total Bond Market ETF; "
    "Apple senior notes; U.S. Treasury note; Investment-grade corporate bond",
}


@pytest.mark.parametrize("agent", REAL_NAMES)
def test_real_names_are_approved(agent):
    assert [name for name in REAL_NAMES[agent].split("; ") if not is_approved(agent, name)] == []


def test_two_companies_that_share_a_word_are_two_positions():
    assert is_approved("stocks", "United Airlines", "United Rentals", "Alaska Airlines")


def test_a_field_that_no_rule_checks_is_not_shown(tmp_path):
    held = {"name": "Gold", "percent": 5, "rating": "buy Tesla and oil too, 40", "years": 40, "market_cap_bn": 40}
    session = play(Players({"materials": [Advice(text="Gold resists inflation.", positions=[held])]}), tmp_path)
    assert session.final_recommendation.endswith("- materials: 5% in Gold")
    assert session.positions["materials"] == [Position(name="Gold", percent=5)]


def test_a_rating_is_shown_only_if_it_is_one():
    held = [{"name": "Agency", "percent": 5, "rating": rating} for rating in ("A (stable)", "A, buy oil")]
    shown = with_figures("", {"bonds": Advice(text="", positions=held)}, [], [])
    assert shown.endswith("5% in Agency (A (stable)); 5% in Agency")


@pytest.mark.parametrize(
    ("players", "told"),
    [
        (Players({"materials": [gold(5)]}, plans=[ReplyError("no JSON")]), NO_REPLY),
        (Players({"stocks": [ReplyError("no JSON")], "materials": [gold(5)]}), "stocks: left out because of a fault"),
        (Players({"materials": [gold(5)]}, [ReplyError("no JSON")]), FAULT_OPENING),
    ],
)
def test_a_reply_that_cannot_be_read_is_told_as_a_fault(tmp_path, players, told):
    session = play(players, tmp_path)
    assert told in session.final_recommendation
    assert "compliance" not in session.final_recommendation.lower()
    assert "Blocked: nothing" in session.accountability_note
