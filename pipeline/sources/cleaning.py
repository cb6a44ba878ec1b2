"""Reduce a post to plain text, with personal details masked."""

import html
import re

import ftfy.fixes

_BLOCK_TAG = re.compile(r"</?(?:p|div|br|hr|li|ul|ol|h[1-6]|blockquote|pre|table|tr)\b[^<>]{0,500}>", re.I)
_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|del|span|code|sup|sub|td|th|thead|tbody|img|font)(?:\s[^<>]{0,2000})?/?>|<!--[^>]{0,500}>",
    re.I,
)
_SCRIPT = re.compile(r"<(script|style)\b[^<>]{0,200}>[^<]*</\1>", re.I)
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f\u00ad\u200b\u2060\ufeff\ud800-\udfff]")
# Each pattern runs only on text that holds one of its hints, which most posts do not.
_MARKDOWN = [
    ("\\", re.compile(r"\\([\\*_\[\]()#>~^.!&-])"), r"\1"),
    ("[", re.compile(r"!?\[([^\[\]\n]{0,300})\]\([^()\s]{1,2000}\)"), r"\1"),
    ("*~`!", re.compile(r"\*{2,3}|~~|`+|>!|!<"), ""),
    ("*", re.compile(r"(?<!\w)\*(?=\S)([^*\n]{1,500})\*(?!\w)"), r"\1"),
    ("_", re.compile(r"(?<!\w)_{1,2}(?=\S)([^_\n]{1,500})_{1,2}(?!\w)"), r"\1"),
    ("#>*-_=+", re.compile(r"^[ \t]{0,8}(?:#{1,6} ?|(?:> ?)+|[-*_=]{3,}$|[*+-] )", re.M), ""),
]
_MASKS = [
    (("@",), re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"), "[email]"),
    (("://", "www."), re.compile(r"(?:\b[a-z]{2,8}://|\bwww\.)[^\s<>\"]*[^\s<>\".,;:!?)\]]", re.I), "[link]"),
    (
        (".com", ".org", ".net", ".gov", ".edu", ".it/", ".be/", ".ly/", ".gg/", ".io", ".co", ".me/"),
        re.compile(
            r"(?<![\w.-])(?:[\w-]{1,63}\.){1,5}(?:(?:com|org|net|gov|edu|io|co\.uk)\b(?:/[^\s)]*)?|[a-z]{2}/[^\s)]+)"
        ),
        "[link]",
    ),
    (("u/", "user/", "@"), re.compile(r"(?<![\w/])/?(?:u|user)/[\w-]{3,}|(?<!\w)@[^\W\d][\w.]*\w", re.I), "[user]"),
]
_HAS_DIGITS = re.compile(r"\d\d\d|\d\d\D\d\d\D\d\d")
_PHONE = re.compile(
    r"(?<![\w$€£,.-])(?:\+\d{1,3}(?:[ .-]?\(?\d{1,4}\)?){2,5}\d"
    r"|(?:1[ .-]?)?(?:\(\d{3}\)|\d{3})[ .-]?\d{3}[ .-]?\d{4}"
    r"|\(?0\d{1,4}\)?(?:[ -]?\d{2,4}){2,4}(?<=\d{2})"
    r"|[2-9]\d{2}-(?!\d000|\d[1-9]00)\d{4})(?![\w-])"
)


def clean(text: str) -> str:
    if "&" in text:
        # Reddit escapes its HTML, and scrapers often escape it again.
        text = html.unescape(html.unescape(text))
    if "<" in text:
        text = _without_html(text)
    if not text.isascii():
        text = ftfy.fix_text(text, unescape_html=False)
    if "\n" not in text:
        # Some exports write each line end as a backslash and a letter.
        text = text.replace("\\r\\n", "\n").replace("\\n", "\n")
    text = _UNSEEN.sub("", ftfy.fixes.remove_terminal_escapes(text))
    for hints, pattern, replacement in _MARKDOWN:
        if any(hint in text for hint in hints):
            text = pattern.sub(replacement, text)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    return mask("\n".join(line for line in lines if line))


def _without_html(text: str) -> str:
    text = _SCRIPT.sub("", text)
    text = _BLOCK_TAG.sub("\n", text)
    text = _INLINE_TAG.sub("", text)
    return html.unescape(text)


def mask(text: str) -> str:
    """Replace email addresses, links, user names and phone numbers with placeholders."""
    lowered = text.lower()
    for hints, pattern, replacement in _MASKS:
        if any(hint in lowered for hint in hints):
            text = pattern.sub(replacement, text)
    if not _HAS_DIGITS.search(text):
        return text
    return _PHONE.sub(_masked_if_phone, text)


def _masked_if_phone(match: re.Match[str]) -> str:
    number = match[0]
    digits = sum(1 for character in number if character.isdigit())
    is_date = re.fullmatch(r"\d\d-\d\d-\d{2,4}", number)
    return "[phone]" if digits >= 7 and not is_date else number
