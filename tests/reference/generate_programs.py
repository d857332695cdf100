"""Random Python programs, about half of them broken, that reach the corners of the grammar."""

import random
import re

# A word in capitals is replaced by one of its rule's choices. Each rule's first choice ends soonest.
RULES = {
    "NAME": "a|b|c|_|match|case|type|lazy|é|ﬁ|rb|print",
    "NUM": "1|0|00|1_0|0x_f|0o7|0B1|1.|.5|1e3|1E-7|1e22|2j|1.5J|09.1|0_0|1e999|0xffffffffffffffffff",
    "TEXT": "x|| |é|\\n|\\\\|\\x41|\\101|\\8|\\u00e9|\\U0001f600|\\N{DASH}|\\N{bullet}|\\\n|"
    "#|\\'|\\\"|TEXTTEXT|\\ud800",
    "STR": "'TEXT'|\"TEXT\"|'''TEXT\nTEXT'''|r'TEXT'|u'TEXT'|b'TEXT'|Rb'TEXT'|FSTR|FSTR|STR STR",
    "FSTR": "f'PART'|f\"PART\"|f'''PART\nPART'''|rf'PART'|t'PART'|Tr\"PART\"|t'PART' t'PART'",
    "PART": "TEXT|{{|}}|FIELD|FIELD|PARTPART|PARTPART|\\FIELD",
    "FIELD": "{NAME}|{EXPR}|{ EXPR DEBUGCONVSPEC}|{NAMEDEBUGCONVSPEC}|{EXPRS}|{EXPR #c'\nDEBUG}|{yield}",
    "DEBUG": "||=| = |=\n",
    "CONV": "||!r|!s|!a ",
    "SPEC": "||:|:>4|:PART|:PARTPART",
    "ATOM": "NAME|NAME|NUM|STR|None|True|...|()|(NAMED)|(ITEMS)|[ITEMS]|{ITEMS}|[]|{}|{PAIRS}|"
    "(yield EXPRS)|(yield from EXPR)|(ITEM COMP)|[ITEM COMP]|{ITEM COMP}|{PAIR COMP}|(\nEXPR # c\n)",
    "PRIM": "NAME|ATOM|ATOM|PRIM.NAME|PRIM(ARGS)|PRIM()|PRIM(ITEM COMP)|PRIM[SLICES]",
    "OP": "+|-|*|/|//|%|@|**|<<|>>|&|^|<|>=|==|!=|in|not in|is|is not|and|or",
    "EXPR": "NAME|PRIM|PRIM|EXPR OP EXPR|-EXPR|~EXPR|not EXPR|await PRIM|EXPR if EXPR else EXPR|lambda LPARAMS: EXPR",
    "NAMED": "EXPR|EXPR|NAME := EXPR",
    "ITEM": "NAMED|NAMED|*EXPR",
    "ITEMS": "ITEM|ITEM,|ITEM, ITEMS",
    "EXPRS": "EXPR|EXPR|EXPR,|*PRIM, EXPRS|EXPR, EXPRS",
    "PAIR": "EXPR: EXPR|**EXPR",
    "PAIRS": "PAIR|PAIR,|PAIR, PAIRS",
    "COMP": "for TARGETS in PRIM|async for TARGET in EXPR|COMP if EXPR|COMP COMP",
    "ARGS": "NAMED|*EXPR|NAME=EXPR|**EXPR|ARGS, ARGS|ARGS,",
    "SLICES": "ITEM|:|::|EXPR:|:EXPR|EXPR:EXPR:EXPR|::EXPR|SLICES, SLICES|SLICES,",
    "TARGET": "NAME|NAME|PRIM.NAME|PRIM[SLICES]|(TARGETS)|[TARGETS]|*TARGET|()|(TARGET).NAME",
    "TARGETS": "TARGET|TARGET|TARGET,|TARGET, TARGETS",
    "LPARAMS": "|NAME|NAME=EXPR|*NAME|**NAME|NAME, /|*, NAME|LPARAMS, LPARAMS|NAME,",
    "PARAMS": "NAME|LPARAMS|NAME: EXPR|NAME: EXPR = EXPR|*NAME: *PRIM|**NAME: EXPR|PARAMS, PARAMS",
    "TPARAM": "NAME|NAME: EXPR|NAME = EXPR|*NAME = *PRIM|**NAME|*NAME|TPARAM, TPARAM|TPARAM,",
    "GENERIC": "||[TPARAM]",
    "DOTTED": "NAME|NAME.DOTTED|NAME . NAME",
    "ALIAS": "NAME|NAME as NAME|ALIAS, ALIAS|DOTTED",
    "FEATURE": "annotations|division as NAME|barry_as_FLUFL|braces|*|FEATURE, FEATURE",
    "VALUE": "EXPRS|EXPRS|yield|yield EXPRS",
    "SIMPLE": "pass|VALUE|VALUE|TARGETS = VALUE|TARGETS = TARGETS = VALUE|"
    "TARGET += VALUE|TARGET **= VALUE|TARGET: EXPR|"
    "TARGET: EXPR = VALUE|del TARGETS|return|return EXPRS|raise|raise EXPR from EXPR|assert EXPR, EXPR|break|continue|"
    "global NAME, NAME|nonlocal NAME|import ALIAS|lazy import ALIAS|from DOTTED import ALIAS|from . import (ALIAS,)|"
    "lazy from ....DOTTED import *|from __future__ import FEATURE|type NAMEGENERIC = EXPR|SIMPLE; SIMPLE|SIMPLE;|"
    "NAME <> NAME|NAME = \\\n  EXPR",
    "BLOCK": ": pass\n|: SIMPLE\n|:\n\1STMT\2|: # c\n\n\1STMTSTMT\2",
    "ELSE": "|elseBLOCK",
    "ELIF": "ELSE|elif NAMEDBLOCKELIF",
    "WITH": "EXPR|EXPR as TARGET|WITH, WITH|(WITH)|(WITH,)",
    "EXCEPT": "exceptBLOCK|except EXPRSBLOCK|except EXPR as NAMEBLOCK|except* EXPRBLOCK|EXCEPTEXCEPT",
    "DEF": "def NAME()BLOCK|async def NAMEGENERIC(PARAMS) -> EXPRBLOCK|def NAME(PARAMS)BLOCK|class NAMEBLOCK|"
    "class NAMEGENERIC(ARGS)BLOCK|@NAMED\nDEF",
    "LIT": "NUM|-NUM|+NUM|NUM + NUM|-NUM - 2j|STR|None|False|NAME.DOTTED",
    "PAT": "NAME|LIT|LIT|(PATS)|[PATS]|()|{}|{LIT: PAT}|{LIT: PAT, **NAME,}|DOTTED()|DOTTED(PATS)|"
    "DOTTED(PAT, NAME=PAT)|PAT as NAME",
    "PATS": "PAT|PAT|*NAME|PAT,|PATS, PATS",
    "CASE": "case PATSBLOCK|case PAT if NAMEDBLOCK|CASECASE",
    "STMT": "SIMPLE\n|SIMPLE\n|SIMPLE\n|DEF|if NAMEDBLOCKELIF|while NAMEDBLOCKELSE|for TARGETS in EXPRSBLOCKELSE|"
    "async for TARGET in EXPRBLOCK|with WITHBLOCK|async with WITHBLOCK|tryBLOCKEXCEPTELSE|tryBLOCKfinallyBLOCK|"
    "tryBLOCKEXCEPTELSEfinallyBLOCK|match ITEMS:\n\1CASE\2|match ITEMS:\n\1CASE\2|STMTSTMT",
}
CHOICES = {name: text.split("|") for name, text in RULES.items()}
CHOICES["OP"].append("|")
CHOICES["PAT"].append("PAT | PAT")
SYMBOL = re.compile("|".join(sorted(RULES, key=len, reverse=True)))
NOISE = [*"()[]{}:;,.=*'\"\\#!$@\t\f\r\n _0ef", "\r\n", "\\\n", "'''", " if ", " as ", "\u20ac", "\xa0", "\x01"]


def expand(symbol, rng, depth):
    choice = rng.choice(CHOICES[symbol]) if depth > 0 else CHOICES[symbol][0]
    return SYMBOL.sub(lambda match: expand(match[0], rng, depth - 1), choice)


def indent(text, unit):
    """Turns the marks that open and close blocks into indentation."""
    lines, level = [], 0
    for line in text.split("\n"):
        code = line.lstrip("\1\2")
        marks = line[: len(line) - len(code)]
        level += marks.count("\1") - marks.count("\2")
        lines.append(unit * level + code if code else "")
    return "\n".join(lines)


def programs(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        start = rng.choice(["STMT", "STMT", "STMT", "SIMPLE", "EXPR", "FSTR"])
        text = indent(expand(start, rng, rng.randint(2, 9)), rng.choice([" ", "    ", "\t"]))
        if rng.random() < 0.3:
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(["", *NOISE]) + text[at + rng.randint(0, 1) :]
        yield text.encode()
