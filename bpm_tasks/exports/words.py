"""The words of each language, as regular expressions over folded text."""

import re
import unicodedata

_WORDS = {
    "stamp": {
        "en": r"date|time",
        "de": r"datum|zeit|uhrzeit",
        "fr": r"date|heure|horodatage",
        "es": r"fecha|tiempo|hora",
        "pt": r"data|hora|tempo",
        "it": r"data|ora",
        "sv": r"datum|tid",
        "ja": r"日付|時間|日時|時刻",
    },
    "intensity": {
        "en": r"(?:light )?intensity|illuminance|light level",
        "de": r"(?:licht)?intensit\S{1,2}|beleuchtungsst\S+",
        "fr": r"intensite(?: lumineuse)?|eclairement|luminosite",
        "es": r"intensidad(?: de luz)?|iluminancia",
        "pt": r"intensidade(?: de luz)?|luminosidade",
        "ja": r"照度|光?強度",
    },
    "light": {
        "en": r"lights?(?: state)?",
        "de": r"licht|beleuchtung",
        "fr": r"lumiere|eclairage",
        "es": r"luz|iluminacion",
        "pt": r"luz|iluminacao",
        "it": r"luce",
        "ja": r"光|照明|ライト",
    },
    "occupancy": {
        "en": r"occupancy|occupied",
        "de": r"belegung|anwesenheit|prasenz",
        "fr": r"occupation|presence",
        "es": r"ocupacion|presencia",
        "pt": r"ocupacao|presenca",
        "it": r"occupazione",
        "ja": r"在室|占有",
    },
    "derived": {
        "en": r"avg|average|mean|max(?:imum)?|min(?:imum)?|std ?dev|median|total|sum",
        "de": r"mittel(?:wert)?|durchschn(?:itt)?",
        "fr": r"moy(?:enne)?",
        "es": r"prom(?:edio)?|media",
        "pt": r"med(?:ia)?",
        "ja": r"平均|最大|最小",
    },
    "runtime": {
        "en": r"run ?time",
        "de": r"laufzeit",
        "fr": r"duree|temps de fonctionnement",
        "es": r"tiempo de (?:ejecucion|funcionamiento)",
        "pt": r"tempo de (?:execucao|funcionamento)",
        "ja": r"稼働時間|ランタイム",
    },
    "event": {
        "en": r"coupler|host|stopped|started|end of file|eof|button|(?:bad|good) battery|internal",
        "de": r"koppler|angehalten|dateiende",
        "fr": r"coupleur|hote|arrete|fin de fichier",
        "es": r"acoplador|parado|final de archivo",
        "pt": r"acoplador|parado|fim do (?:arquivo|ficheiro)",
        "ja": r"カプラー?|ホスト|停止|ファイル",
    },
    "no_value": {
        "any": r"|n/?a|#n/a|nan|null|none|[-–—]+",
        "en": r"logged",
        "de": r"protokolliert|#nv",
        "fr": r"enregistre",
        "es": r"registrado",
        "pt": r"regist?r?ado",
        "ja": r"記録済み?|ログ済み?",
    },
    "serial": {
        "en": r"serial (?:number|no\.?)",
        "de": r"seriennummer",
        "fr": r"n(?:umero|o|°) de serie",
        "es": r"n(?:umero|\.?o) de serie",
        "it": r"numero (?:di serie|seriale)",
        "sv": r"serienummer",
        "ja": r"シリアル ?(?:番号|ナンバー)",
        "zh": r"序列号",
    },
    "am": {
        "en": r"a\.? *m\.?",
        "cs": r"dop\.?",
        "de": r"vorm\.?",
        "el": r"π\.?μ\.?",
        "fi": r"ap\.",
        "hu": r"de\.",
        "sv": r"fm",
        "ja": r"午前",
        "ko": r"오전",
        "zh": r"上午",
    },
    "pm": {
        "en": r"p\.? *m\.?",
        "cs": r"odp\.?",
        "de": r"nachm\.?",
        "el": r"μ\.?μ\.?",
        "fi": r"ip\.",
        "hu": r"du\.",
        "sv": r"em",
        "ja": r"午後",
        "ko": r"오후",
        "zh": r"下午",
    },
}

WORDS = {meaning: f"(?:{'|'.join(words.values())})" for meaning, words in _WORDS.items()}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def fold(text: str) -> str:
    """Lower case, without accents, with single plain spaces."""
    bare = re.sub("[\u0300-\u036f\0\ufeff\u200b]", "", unicodedata.normalize("NFKD", text))
    return " ".join(unicodedata.normalize("NFC", bare).lower().split())


def has_word(meaning: str, folded: str) -> bool:
    """Whether a word of that meaning stands anywhere in the text."""
    return re.search(f"(?<![a-z]){WORDS[meaning]}(?![a-z])", folded) is not None


def is_word(meaning: str, folded: str) -> bool:
    """Whether the whole text is a word of that meaning."""
    return re.fullmatch(WORDS[meaning], folded) is not None
