"""The words that refer back to a person or an organisation."""

from functools import cache
from typing import Literal

from slotfill.core.names import word_set
from slotfill.core.settings import SHIPPED_MODELS

Sex = Literal["male", "female"]

HE = word_set("he him his himself")
SHE = word_set("she her hers herself")
SPEAKER = word_set("i me my myself")
IT = word_set("it its itself")
THEY = word_set("they their them")
WE = word_set("we our us")
SUBJECT_PRONOUNS = word_set("he she it they we i")
PREPOSITIONS = word_set("of to with by for from at in on against under about like including than as between")
SAYING = word_set("said says told added wrote explained recalled")

SEX_OF_WORD: dict[str, Sex] = {
    **dict.fromkeys(HE, "male"),
    **dict.fromkeys(SHE, "female"),
    **dict.fromkeys(
        """mr sir lord king prince duke emperor pope son brother father husband uncle nephew grandson grandfather
        widower actor spokesman businessman man boy""".split(),
        "male",
    ),
    **dict.fromkeys(
        """mrs ms miss dame lady queen princess duchess empress daughter sister mother wife aunt niece granddaughter
        grandmother widow actress spokeswoman businesswoman chairwoman woman girl""".split(),
        "female",
    ),
}

KIN = word_set(
    """born married wife husband widow widower son sons daughter daughters child children father mother parents brother
    brothers sister sisters uncle aunt cousin nephew niece grandfather grandmother grandson granddaughter"""
)
ORGANISATION_NOUNS = word_set(
    """company firm group business corporation conglomerate organisation organization agency association alliance
    federation union party club team band league bank airline carrier retailer manufacturer maker carmaker automaker
    chipmaker drugmaker insurer lender brewer miner publisher broadcaster network station channel newspaper paper
    magazine label studio startup chain brand operator producer supplier developer provider utility charity nonprofit
    foundation fund trust institute institution university college school academy hospital museum church society
    council commission committee authority department ministry bureau body board unit division subsidiary venture
    cooperative consortium coalition movement bloc giant centre center laboratory lab orchestra regiment battalion
    squadron brigade franchise outfit consultancy restaurant store shop brewery bakery winery railway railroad"""
)
PERSON_NOUNS = word_set(
    """old man woman boy girl teenager veteran native star couple pair suspect defendant victim accused president
    senator governor mayor minister premier chancellor congressman congresswoman lawmaker politician diplomat leader
    judge lawyer attorney general officer king queen prince princess pope bishop priest cleric billionaire tycoon
    executive businessman businesswoman entrepreneur banker founder chairman chairwoman director actor actress singer
    rapper composer painter sculptor author writer poet playwright filmmaker comedian producer presenter professor
    doctor surgeon nurse teacher engineer architect chef coach manager player striker midfielder defender goalkeeper
    winger forward quarterback pitcher captain champion athlete driver pilot boxer swimmer runner sprinter dancer
    photographer designer researcher scholar farmer democrat republican"""
)
_PERSON_ENDINGS = ("ist", "ician", "orian", "arian")


def is_person_noun(word: str) -> bool:
    return word in PERSON_NOUNS or (len(word) > 5 and word.endswith(_PERSON_ENDINGS))


@cache
def given_names() -> dict[str, Sex]:
    """The usual sex of folded given names."""
    male, female = (SHIPPED_MODELS / "given-names.txt").read_text(encoding="utf-8").splitlines()
    return {**dict.fromkeys(male.split(), "male"), **dict.fromkeys(female.split(), "female")}
