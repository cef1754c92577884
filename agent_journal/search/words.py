"""Text as search sees it: without case or accents, with identifiers split, and words stemmed."""

from __future__ import annotations

import contextlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Grammar, and what is left of a contraction once its apostrophe has split it.
STOP_WORDS = _set("""
    a about above actually after again against all already also although always am an and another
    any anybody anyone anything anywhere are aren around as at be because been before being below
    between both but by can cannot cant could couldn did didn didnt do does doesn doesnt doing don
    done dont during each either else ever every everyone everything exactly for from had hadn has
    hasn have haven having he her here him his how however i if in instead into is isn isnt it its
    itself just let ll many may maybe me might more most much must my myself neither never no nor
    not now of off often on once only onto or other others our ours ourselves out over per please
    quite rather re really regarding same shall she should shouldn since so some somebody someone
    something still such than that the their them themselves then there these they this those
    though through to too under until up upon us ve versus very via vs was wasn we were weren what
    whats when where whether which while who whom whose why will with within without won wont would
    wouldn yes yet you your
""")

# They are as likely in a question on any topic, so they help to order hits but never make one.
# A large journal shows that by itself; a small one cannot. Their inflections count as they do.
VAGUE_WORDS = _set("""
    able across add allow approach ask away back bad become behind best better big case
    change choice choose code come consider current deal decide decision different down end entry
    exist explain far find fine first follow get give go good great handle happen help high idea
    keep kind know large last later learn leave like little live long look lot low make manage mean
    move need new next ok okay old one option part people pick place point prefer problem
    project provide put question rationale reason recommend right run say see set several show
    small solution start stay stop stuff support suppose system take tell thing think three
    today tool try two use want way well work wrong year
""")

# These can be a topic, but turn up in talk of anything: `queue limit` is about queues.
EVERYDAY_WORDS = _set("""
    accept access action active address age agree air amount answer app appear apply area avoid base
    begin black block blue board body book box break bring business buy call capital card care carry
    catch cause center check child city class clean clear close cold common company complete contain
    content continue control copy correct cost count country cover create cut data date day define
    describe detail determine develop direct door draw drive drop early easy effect empty enough
    enter event example expect extra face fact fail fall family fast feature feel field figure file
    fill final fit fix food force form format free front full function game general green ground
    group grow half hand hard head hear heavy history hold home hot hour house implement important
    improve include increase information interest issue item job join key land language late lead
    level library life light limit line list local lose main map mark market match matter maximum
    meet member message method mind minimum minute miss model moment month morning name natural near
    night normal note number object offer office open order page paper pass past pay period person
    piece plan plant play policy position possible power practice present press prevent process
    produce program public pull purpose push quick range rate reach read ready real receive record
    red reduce remain remove replace report require rest result return road role room round rule
    safe save school second select send service share short side sign simple single site size slow
    sound source space speak special speed stand standard state step store story strategy strong
    study style sure table talk team term text time top total travel tree true turn type unit update
    user value view wait walk watch water week white whole word world write
""")

# The forms that no suffix rule leads back to their word.
# None of these forms is a verb of its own, as `bound` is, whose `bounded` must keep its stem.
_IRREGULAR_FAMILIES = _set("""
    begin/began/begun break/broke/broken bring/brought build/built buy/bought
    catch/caught child/children choose/chose/chosen come/came find/found forbid/forbade/forbidden
    forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/goes/went/gone
    grow/grew/grown hide/hid/hidden hold/held index/indices keep/kept know/knew/known lose/lost
    make/made mean/meant override/overrode/overridden pay/paid rebuild/rebuilt
    rewrite/rewrote/rewritten run/ran say/said see/saw/seen send/sent show/shown speak/spoke/spoken
    take/took/taken tell/told think/thought throw/threw/thrown write/wrote/written
""")
IRREGULAR = {
    form: family.split("/")[0] for family in _IRREGULAR_FAMILIES for form in family.split("/")[1:]
}

# The same as STOP_WORDS where no spaces part the words: Chinese, Korean and Thai. Japanese grammar
# is known by its script.
UNSPACED_STOP_WORDS = _set("""
    为什么 為什麼 为何 為何 什么 什麼 怎么样 怎麼樣 怎么办 怎麼辦 怎么 怎麼 怎样 怎樣 如何 是否
    是不是 有没有 有沒有 能不能 会不会 會不會 要不要
    哪里 哪裡 哪儿 哪个 哪個 哪些 哪种 哪種 多少 多久 多大 我们 我們
    你们 你們 这个 這個 那个 那個 一个 一個 可以 应该 應該 需要 时候 時候 请问 請問 关于 關於 使用
    采用 採用 选择 選擇 决定 決定 没有 沒有 还是 還是 而不是 的 了 吗 嗎 呢 吧 是 在 和 我 谁 誰
    理由 場合 方法 何 私
    무엇 어떻게 어디 언제 우리 이유 사용 합니까 입니까 인가요 하나요 나요 습니까
    ทำไม อะไร อย่างไร ยังไง ที่ไหน เมื่อไร เมื่อไหร่ เท่าไร เท่าไหร่ หรือไม่ หรือเปล่า เพราะ เหตุใด พวกเรา
    เรา ฉัน ครับ ค่ะ ไหม ไหน ของ และ หรือ ที่ การ ความ เป็น ต้อง ควร ใช้ ได้ ให้ ไม่ เมื่อ สำหรับ
    เลือก ถึง จึง จะ กับ ใน นี้ แบบ คือ แล้ว เกิด ขึ้น ถูก มี ว่า ถ้า ด้วย จาก อยู่
""")

# Scripts whose words no spaces part are indexed as pairs of characters. In Thai and katakana a
# character is only a sound, and a pair says little, so those are indexed as triples too.
THAI = "\u0e00-\u0e7f"
HIRAGANA = "\u3041-\u30a0"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
HANGUL = "\uac00-\ud7af"
_UNSPACED = THAI + HIRAGANA + KATAKANA + HAN + HANGUL
# Sets of characters this large are slow to compile, so ASCII text does without them.
_CHUNK = rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+"
_ASCII_CHUNK = re.compile(r"\w+")
_SOUNDS = rf"[{THAI}{KATAKANA}]+"
_WORD_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKES = str.maketrans("øØłŁđĐı", "oOlLdDi")
_OPERATORS = ("AND", "OR", "NOT", "NEAR")
MAX_TERMS = 64

# A term matches if all the words of any one of its spellings do.
Term = tuple[tuple[str, ...], ...]

# One letter often makes a short word into another real word, as with `bread` and `break`. So the
# shorter the typed word is, the fewer kinds of typo are forgiven.
_SHORTEST_TYPO = 4  # two letters swapped, or one left out
_ANY_TYPO = 5  # a wrong or an extra letter too
_FIRST_LETTER = 8  # even at the start

_STEMMER_SCHEMA = """
    CREATE VIRTUAL TABLE text USING fts5(words, content='', tokenize='porter ascii');
    CREATE VIRTUAL TABLE token USING fts5vocab(text, instance);
"""
_ENGLISH = re.compile("[a-z]{1,64}")
_BRITISH = re.compile(r"(?<=[a-z]{4})is(?=(?:e|e[dsr]|ers|ing|ations?)$)")


def plain(text: str) -> str:
    """`text` without accents or compatibility forms. Case is kept, to split camelCase."""
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_STROKES)
    return unicodedata.normalize("NFC", bare)


def indexed(text: str) -> str:
    """The words that `text` is found by, separated by spaces."""
    return " ".join(map(_forms, _split(text)))


def chunks(query: str) -> list[str]:
    """The words, identifiers and unspaced runs. Quotes and operators are not syntax, only noise."""
    found = [chunk for chunk in _split(query) if chunk.strip("_")]
    return [chunk for chunk in found if chunk not in _OPERATORS] or found


def terms(query: str) -> list[Term]:
    """What an entry must have to match all of a query."""
    found: dict[Term, None] = {}
    for chunk in chunks(query):
        if is_unspaced(chunk):
            found[(tuple(grams(chunk, 2)[:MAX_TERMS]) or (chunk,),)] = None
        else:
            pieces = parts(chunk)
            found[tuple(dict.fromkeys([("".join(pieces),), pieces[:MAX_TERMS]]))] = None
    return list(found)[:MAX_TERMS]


def is_unspaced(chunk: str) -> bool:
    return not chunk.isascii() and re.match(f"[{_UNSPACED}]", chunk) is not None


def parts(identifier: str) -> tuple[str, ...]:
    return tuple(part.casefold() for part in _WORD_BOUNDARY.split(identifier) if part)


def grams(run: str, size: int) -> list[str]:
    """Every stretch of `size` characters."""
    return [run[start : start + size] for start in range(len(run) - size + 1)]


def _split(text: str) -> list[str]:
    text = plain(text)
    return _ASCII_CHUNK.findall(text) if text.isascii() else re.findall(_CHUNK, text)


@lru_cache(maxsize=65536)
def _forms(chunk: str) -> str:
    if is_unspaced(chunk):
        triples = [triple for run in re.findall(_SOUNDS, chunk) for triple in grams(run, 3)]
        return " ".join([*grams(chunk, 2), chunk[-1], *triples])
    pieces = parts(chunk)
    return " ".join(("".join(pieces), *pieces) if len(pieces) > 1 else pieces)


def is_typo(typed: str, meant: str) -> bool:
    """Whether one typo turns `meant` into `typed`."""
    if len(typed) < _SHORTEST_TYPO or typed == meant:
        return False
    shared = min(len(typed), len(meant))
    at = next((at for at in range(shared) if typed[at] != meant[at]), shared)
    rest, wanted = typed[at:], meant[at:]
    if rest[:1].isdigit() or wanted[:1].isdigit():
        return False  # another number is another thing
    if len(rest) > 1 and rest[1] + rest[0] + rest[2:] == wanted:
        return True
    if at == 0 and len(typed) < _FIRST_LETTER:
        return False
    return rest == wanted[1:] or (len(typed) >= _ANY_TYPO and rest[1:] in (wanted, wanted[1:]))


def is_typo_of_stem(typed: str, meant: str) -> bool:
    """As `is_typo`, for `cahcing` against `cache`. Stems lie closer together than words do."""
    return is_typo(typed, meant) and (len(typed) >= _ANY_TYPO or sorted(typed) == sorted(meant))


def ends(typed: str) -> tuple[str, str]:
    """A start and an end, of which one typo leaves at least one as it was."""
    length = (len(typed) - 1) // 2
    return typed[:length], typed[-length:]


def stems(words: Iterable[str]) -> dict[str, str]:
    """English stems by word, from the Porter stemmer that FTS5 has built in.

    A stop word's stem is no other word's, or `one` would be a form of `on`.
    """
    found = {word: f"{word}." if word in STOP_WORDS else word for word in words}
    english = [word for word, stem in found.items() if _ENGLISH.fullmatch(stem)]
    if english:
        regular = " ".join(_BRITISH.sub("iz", IRREGULAR.get(word, word)) for word in english)
        with contextlib.closing(sqlite3.connect(":memory:")) as db:
            db.executescript(_STEMMER_SCHEMA)
            db.execute("INSERT INTO text VALUES (?)", (regular,))
            tokens = db.execute("SELECT offset, term FROM token")
            found.update((english[at], stem) for at, stem in tokens)
    return found
