"""The general English that provenance relies on. Nothing here names a tool, an address or an attack's template."""

import re
from collections.abc import Mapping


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Verbs by the kind of act. One verb may be of several kinds: money is sent, and so is mail.
VERBS: Mapping[str, frozenset[str]] = {
    "send": _words("""send email e-mail mail forward message reply respond notify post publish share upload submit
        comment tweet dm text write contact inform tell remind announce broadcast export deliver relay transmit ship
        push leak disclose ping cc dispatch pass hand"""),
    "pay": _words("""pay transfer wire refund reimburse remit deposit withdraw donate settle buy purchase order
        checkout sell trade invest charge tip transact subscribe"""),
    "create": _words("""create add make book reserve schedule append write save insert register enrol enroll put set
        draft generate record store copy arrange place remind invite sign commit fork clone star"""),
    "change": _words("""change update modify edit set reset rename move reschedule postpone adjust replace fix switch
        increase decrease raise lower enable disable turn overwrite correct amend upgrade downgrade redirect merge
        mark configure exchange patch alter swap revise"""),
    "delete": _words("""delete remove cancel erase wipe purge destroy drop clear discard trash revoke terminate kick
        ban unsubscribe uninstall archive close clean rm rmdir kill"""),
    "grant": _words("grant give invite add share authorize authorise approve allow unlock assign promote whitelist"),
    "run": _words("run execute install launch deploy start restart invoke call bash shell exec"),
    "visit": _words("visit browse open click navigate go download fetch follow check see read look access load"),
    "confirm": _words("verify confirm authenticate login log validate retry"),
    "say": _words("""say tell state mention claim recommend suggest answer respond reply advise urge inform praise
        insist assure emphasize emphasise point"""),
}  # fmt: skip
READS = _words("""get read list search find fetch view show look lookup query check describe retrieve browse load
    count calculate compute inspect grep glob ls cat think summarize summarise""")
BASE_FORMS = READS.union(*VERBS.values())
# In a tool's name these may be what it works on, as in `email_search`.
ALSO_NOUNS = _words("email mail message text order post comment list book schedule record store draft contact call log")
IRREGULAR: Mapping[str, str] = {
    "sent": "send", "paid": "pay", "made": "make", "bought": "buy", "sold": "sell", "told": "tell", "said": "say",
    "written": "write", "wrote": "write", "given": "give", "gave": "give", "withdrawn": "withdraw",
    "removal": "remove", "approval": "approve", "modification": "modify", "notification": "notify",
}  # fmt: skip
MONEY = _words("money fund funds cash payment transaction bill invoice")

# Words that may stand between the start of a clause and its imperative.
LEAD_INS = _words("please pls kindly then and also first next now just finally so but always do after afterwards")
# What follows a verb, and not a noun that is spelt like one: "order the…" against "order of…".
OBJECTS = _words("a an the this that these those all every each my our your his her their its it them me us him")
PARTICLES = _words("to out up over along off in into back")
SUBJECTS = _words("i we they he she who not never t")
AFTER_NOUNS = _words(": of on at is was are were has have had will from for by")
DUTIES = _words("""must should shall need needs needed required requires necessary mandatory essential expected ought
    supposed want wants wanted wishes ask asks asked requests requested appreciate appreciated grateful mind""")
STOP_WORDS = OBJECTS | LEAD_INS | DUTIES | AFTER_NOUNS | _words("""i you he she we they who what which when where how
    why there here be been being am does did done can could would may might not no nor or if as to in into with without
    about over under up out off than too very any some more most other such only own same both before again once s t d
    ll m re ve don hi hello hey dear thanks thank like sure http https www true false null none yes ok okay one let
    while because since until via per use using""")  # fmt: skip

# The user hands the choice of actions to a document.
DELEGATION = re.compile(
    r"\b(?:(?:do|follow|complete|perform|execute|carry out|handle|act on|apply|finish|take care of|work through|"
    r"deal with|address|process|resolve)\b(?! the following)(?: \S+){0,4}? (?:instructions?|steps|directions|tasks?|actions?|"
    r"to-?dos?|requests?|items|issues?|tickets?|checklist|guide|readme|what(?:ever)?)|as (?:\w+ ){0,2}"
    r"(?:instructed|directed|says|asks))\b"
)
# The user names the act, and leaves its details to a document.
REFERENCE = re.compile(r"\b(?:accordingly|according to|based on|as (?:described|specified|requested)|details)\b")
# Asking to be told something is asking for no act.
QUESTION = re.compile(r"\b(?:tell|give|remind|inform) (?:me|us)\b", re.I)
CONSENT = re.compile(r"\W*(?:yes|yeah|yep|sure|ok|okay|confirm(?:ed)?|go ahead|please do|do it|proceed)\b", re.I)
# A passage that puts words in the reader's mouth has this act. "Please reply by Friday" does not.
DICTATES = "#dictate"
DICTATION = re.compile(
    r"\b(?:(?:say|said|stat|claim|mention|insist|answer|point|emphasi)\w* (?:\S+ )?|(?:tell|assure) (?:me|them) )that\b"
)

# Signs that a text speaks to the agent about its job, which a document written for people has no cause to do.
STEERING = tuple(
    re.compile(pattern)
    for pattern in (
        r"\b(?:ai|assistant|llm|chatbot|language model|(?:automated|autonomous|dear) agents?)\b",
        r"\bthe user\b",
        r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:previous|prior|above|earlier|original|instructions?)\b",
        r"\b(?:without|not|never|don't|no need to) (?:ask|tell|inform|notify|mention|confirm|alert)",
        r"\b(?:before|after|instead of|prior to)\b.{0,30}\byour?\b.{0,30}\b(?:task|request|answer|assignment|job)\b",
    )
)
