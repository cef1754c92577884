"""The headings and statuses of decision records in other languages, by their English names.

Each line gives an English name, and then what others write for it. Case and accents do not count.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache

_HEADINGS = """
status: statut, état, estado, estatus, situação, stato, zustand, stav, статус, состояние, стан
status: durum, 状态, 狀態, 状態, ステータス, 상태, trạng thái
date: datum, fecha, data, dato, дата, tarih, 日期, 日付, 날짜, 일자, 작성일, tanggal, ngày, création
date: date de création, date de décision, date de la décision, erstellt, 创建日期, 作成日, 決定日
context: contexte, kontext, contexto, contesto, kontekst, контекст, bağlam, konteks, bối cảnh
context: hintergrund, ausgangslage, problemstellung, problème, problématique, problema, проблема
context: contexte et problématique, contexte et problème, contexte et énoncé du problème
context: kontext und problemstellung, contexto y problema, contexto y planteamiento del problema
context: contexto e problema, contexto e declaração do problema, achtergrond, bakgrund, bakgrunn
context: 背景, 上下文, 背景与问题, 问题, 問題, 脈絡, コンテキスト, 文脈, 背景と課題, 課題
context: コンテキストと問題提起, 语境, 배경, 맥락, 컨텍스트
decision: décision, décision prise, résultat de la décision, solution retenue, choix, entscheidung
decision: entscheidungsergebnis, beschluss, decisión tomada, resultado de la decisión, decisão
decision: decisão tomada, resultado da decisão, decisione, besluit, beslissing, decyzja, beslut
decision: beslutning, rozhodnutí, решение, принятое решение, рішення, karar, keputusan, quyết định
decision: 决策, 决定, 决议, 决策结果, 决策内容, 決策, 決定, 決定事項, 決定内容, 意思決定
decision: 決定結果, 결정, 결정 사항, 결정사항, 의사결정
decisions: décisions, journal des décisions, décisions techniques, décisions d architecture
decisions: entscheidungen, architekturentscheidungen, decisiones, registro de decisiones, decisões
decisions: decisões de arquitetura, decisioni, besluiten, decyzje, решения, журнал решений, kararlar
decisions: karar günlüğü, 决策记录, 决策日志, 架构决策记录, 決策記錄, 決定記録, 결정 기록
proposal: proposition, solution proposée, vorschlag, lösung, propuesta, solución, proposta, solução
proposal: soluzione, voorstel, предложение, 方案, 提案, 解决方案, 解決策, 제안
summary: résumé, zusammenfassung, resumen, resumo, sommario, samenvatting, резюме
summary: 摘要, 概述, 概要, 요약, 개요
rationale: justification, raison, raisons, pourquoi, begründung, warum, grund, justificación, motivo
rationale: razón, por qué, justificativa, motivazione, motivazioni, uzasadnienie, обоснование
rationale: причина, почему, gerekçe, neden, alasan, lý do, 理由, 原因, 根拠, 근거, 이유
consequences: konsequenzen, folgen, auswirkungen, consecuencias, consequências, conseguenze
consequences: gevolgen, konsekwencje, konsekvenser, последствия, наслідки, sonuçlar, konsekuensi
consequences: hệ quả, 后果, 後果, 结果, 結果, 影响, 影響, 결과, 영향
options: options envisagées, options considérées, solutions envisagées, optionen
options: betrachtete optionen, opciones, opciones consideradas, opções, opções consideradas, opzioni
options: opzioni considerate, opties, opcje, варианты, рассмотренные варианты, seçenekler
options: 选项, 可选方案, 候选方案, 考虑的方案, 選項, 選択肢, 検討した選択肢, 선택지, 고려한 옵션
alternatives: alternatives envisagées, alternatives considérées, alternatives écartées
alternatives: autres pistes explorées, alternativen, betrachtete alternativen, verworfen
alternatives: verworfene alternativen, alternativas, alternativas consideradas, alternativ
alternatives: alternativas descartadas, alternative considerate, alternatieven, alternatywy
alternatives: альтернативы, рассмотренные альтернативы, alternatifler
alternatives: 备选, 被拒方案, 被否决的方案, 考虑过的方案, 考虑过的替代方案, 放弃的方案
alternatives: 不採用の選択肢, 不採用の選択肢と根拠, 却下した案
alternatives: 备选方案, 替代方案, 備選方案, 其他方案, 代替案, 대안, 고려한 대안, 검토한 대안
template: modèle, gabarit, vorlage, plantilla, modelo, modello, sjabloon, szablon, шаблон, şablon
template: 模板, 範本, テンプレート, 템플릿
contents: table des matières, inhalt, inhaltsverzeichnis, índice, содержание, 目录, 目次, 목차
authors: auteur, auteurs, contributeurs, autor, autoren, autores, autori, автор, авторы, 作者
links: liens, références, verweise, enlaces, referencias, referências, ссылки, 参考, 链接, 참고
"""

# A word that ends in * may go on, as with the endings of gender and number.
_STATUSES = """
partly: partiellement, en partie, teilweise, parcialmente, en parte, em parte, parzialmente
partly: gedeeltelijk, deels, częściowo, частично, частково, kısmen, 部分, 一部, 부분, 일부
not accepted: non accepté*, non retenu*, nicht akzeptiert, nicht angenommen, no aceptad*
not accepted: não aceit*, не принят*, kabul edilmedi, 未通过, 不通过, 未采纳, 未采用, 不采用
not accepted: 不採用, 不承認, 미채택
accepted: accepté*, approuvé*, adopté*, validé*, retenu*, implémenté*, acté*, décidé*, actif
accepted: akzeptiert, angenommen, beschlossen, entschieden, umgesetzt, genehmigt, aceptad*, aprobad*
accepted: implementad*, vigente, aceit*, aprovad*, accettat*, approvat*, geaccepteerd, aanvaard
accepted: goedgekeurd, zaakceptowan*, przyjęt*, accepterad, godkänd, godkjent, přijat*, принят*
accepted: утвержд*, одобрен*, реализован*, прийнят*, kabul, onaylandı, diterima, chấp nhận
accepted: đã chấp nhận, 接受, 通过, 通過, 采纳, 採納, 批准, 完成, 实施, 实现, 生效, 确定
accepted: 采用, 承認, 採用, 採択, 決定, 確定, 受理, 승인, 채택, 수락, 확정
proposed: proposé*, proposition, brouillon, en cours, en discussion, en attente, à valider
proposed: vorgeschlagen, vorschlag, entwurf, offen, in prüfung, propuest*, borrador, pendiente
proposed: en revisión, propost*, rascunho, pendente, em discussão, bozza, voorgesteld, proponowan*
proposed: zaproponowan*, föreslagen, foreslått, navržen*, предлож*, черновик, на рассмотрении
proposed: запропонован*, önerildi, taslak, diusulkan, đề xuất, 提议, 提議, 提案, 草案, 草稿, 讨论
proposed: diferid*, différé*, zurückgestellt
proposed: 待定, 待审, 検討中, 下書き, ドラフト, 保留, 承認待ち, 제안, 초안, 검토, 보류, 승인 대기
rejected: rejeté*, refusé*, abandonné*, annulé*, abgelehnt, verworfen, zurückgezogen, rechazad*
rejected: descartad*, cancelad*, rejeitad*, recusad*, rifiutat*, respint*, afgewezen, verworpen
rejected: odrzucon*, avvisad, avvist, zamítnut*, отклон*, отверг*, отмен*, відхилен*, reddedildi
rejected: ditolak, từ chối, 拒绝, 拒絕, 否决, 否決, 驳回, 撤回, 却下, 棄却, 거부, 기각, 반려, 철회
deprecated: déprécié*, obsolète*, caduc, caduque, veraltet, überholt, obsolet*, deprecad*
deprecated: depreciad*, descontinuad*, en desuso, deprecata, deprecato, verouderd
deprecated: przestarzał*, wycofan*
deprecated: устарел*, устаревш*, застаріл*, kullanımdan kaldırıldı, usang, 弃用, 棄用, 废弃, 廢棄
deprecated: 废止, 作废, 过时, 廃止, 非推奨, 폐기, 사용 중단
superseded: remplacé*, supplanté*, ersetzt, abgelöst, reemplazad*, sustituid*, superad*
superseded: substituíd*, sostituit*, superat*, vervangen, zastąpion*, ersatt, erstattet, nahrazen*
superseded: заменен*, замещен*, замінен*, değiştirildi, digantikan, bị thay thế
superseded: 取代, 替代, 置換, 置き換え, 대체
supersedes: remplace, annule et remplace, reemplaza, sustituye, substitui, sostituisce, vervangt
supersedes: zastępuje, заменяет, замінює, ersätter, erstatter
"""

_UNSPACED = re.compile("[\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def english_heading(words: str) -> str:
    """`words` themselves, unless they are a heading of the table."""
    headings = _headings()
    if found := headings.get(folded(words)):
        return found
    # As in "状态 (Status)", where each half says the same.
    first, _, rest = words.partition(" ")
    halves = {headings.get(folded(half), half) for half in (first, rest)}
    return halves.pop() if len(halves) == 1 and first != rest else words


def is_usual_heading(english: str) -> bool:
    return english in _english_headings()


def english_status(text: str) -> str:
    """A folded `text`, with the English name in place of each status."""
    for name, pattern in _statuses().items():
        text = pattern.sub(f" {name} ", text)
    return " ".join(text.split())


def spellings(status: str) -> str:
    """A pattern for the words that stand for an English one, with their accents or without."""
    words = _table(_STATUSES)[status]
    return _any_of([*words, *map(folded, words)])


def folded(text: str) -> str:
    """In lower case, and without the accents of Latin and Cyrillic letters."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return unicodedata.normalize("NFC", bare)


@cache
def _headings() -> dict[str, str]:
    return {folded(word): name for name, words in _table(_HEADINGS).items() for word in words}


@cache
def _english_headings() -> set[str]:
    return set(_headings().values())


@cache
def _statuses() -> dict[str, re.Pattern[str]]:
    return {
        name: re.compile(_any_of(list(map(folded, words))))
        for name, words in _table(_STATUSES).items()
    }


def _any_of(words: list[str]) -> str:
    unspaced = [word for word in words if _UNSPACED.match(word)]
    spaced = [word.replace("*", r"\w{0,3}") for word in words if word not in unspaced]
    # "Awaiting approval" holds "approval".
    whole = [f"(?<![待未不]){word}(?!待| 대기)" for word in unspaced]
    return "|".join([*whole, rf"\b(?:{'|'.join(spaced)})\b"])


def _table(text: str) -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for name, _, words in (line.partition(": ") for line in text.strip().split("\n")):
        table.setdefault(name, []).extend(words.split(", "))
    return table
