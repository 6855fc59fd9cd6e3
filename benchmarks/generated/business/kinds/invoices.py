"""Invoices, purchase orders, delivery notes and bank statements."""

from dataclasses import replace

from benchmarks.generated.business import pairs
from benchmarks.generated.business.cells import Cell, Rows, table_truth
from benchmarks.generated.business.design import INKS, Design
from benchmarks.generated.business.parts import Pair, Part, Patch, Truth, indented, rule, space, spread, stack
from benchmarks.generated.business.ruling import STYLES, chosen_grid, header_row, plain_table, rule_cells

_LEFT_ALIGNED = ("position", "article", "description", "unit", "day", "value day")


def invoice(design: Design) -> Part:
    title = design.pick("invoice", "invoice", "invoice", "order", "order", "delivery")
    parts = [*head(design, title), design.prose(1, 2) if design.chance(0.3) else None]
    parts.append(_line_items(design, priced=title != "delivery"))
    if design.chance(0.45):
        kinds = ("bank", "iban", "bic", "code")[design.pick(0, 1) : design.pick(3, 4)]
        block = design.pick(pairs.beside, pairs.beside, pairs.run_in, pairs.above)
        parts.append(block(design.share(0.6, 1), list(map(design.values.pair, kinds))))
    parts.append(small_print(design) if design.chance(0.6) else None)
    return with_footer(design, stack(*parts, gap=design.ems(0.8, 2.2)))


def bank_statement(design: Design) -> Part:
    values = design.values
    opening = design.random.uniform(200, 20000)
    moves = [round(10 ** design.random.uniform(0.3, 3.3), 2) * design.pick(-1, -1, 1) for _ in range(16)]
    moves = moves[: design.random.randint(3, len(moves))]
    parts = head(design, "bank")
    if design.chance(0.5):
        paid_in, paid_out = sum(move for move in moves if move > 0), -sum(move for move in moves if move < 0)
        sums = {"opening": opening, "paid in": paid_in, "paid out": paid_out, "closing": opening + sum(moves)}
        summary = [(values.word(name), values.money(amount)) for name, amount in sums.items()]
        parts.append(pairs.above(design, summary) if design.chance(0.5) else pairs.totals(design, summary, fill=0.4))
    parts += [_transactions(design, opening, moves), small_print(design) if design.chance(0.5) else None]
    return with_footer(design, stack(*parts, gap=design.ems(0.8, 2)))


def head(design: Design, title: str) -> list[Part]:
    """The sender, the title, the addresses and the particulars."""
    values, half = design.values, design.share(0.42, 0.5)
    name = design.pick(str, str.upper)(values.word(title))
    sender = stack(half.snug(values.company(), bold=True), half.snug(values.address()))
    if design.chance(0.3):
        sender = stack(logo(design), sender, gap=4)
    details = values.pairs(design.random.randint(3, 8), empty=design.pick(0, 0, 0.15))
    labels = [values.word("bill to"), values.word("ship to")]
    scale = design.pick(1.3, 1.6, 2)
    if design.chance(0.5):
        top = [spread([sender, half.heading(name, scale, "right", 1)], design.width)]
    else:
        top = [indented(sender, design.pick(0, design.width - sender.width))]
        top.append(design.heading(name, scale, design.pick("left", "center"), 1))
    if design.chance(0.55):
        (address,) = pairs.party(half, [design.pick("", labels[0])])
        sides = [address, pairs.any_block(half, details[:6])]
        return [*top, spread(sides[:: design.pick(1, 1, 1, -1)], design.width)]
    addresses = spread(pairs.party(half, labels), design.width * design.pick(0.75, 0.9, 1))
    return [*top, *[addresses, pairs.any_block(design, details)][:: design.pick(1, -1)]]


def logo(design: Design) -> Part:
    width, height = design.ems(2, 7), design.ems(1.5, 3)
    return replace(space(height), width=width, marks=[Patch(0, 0, width, height, design.pick(*INKS))])


def small_print(design: Design) -> Part:
    text = " ".join(design.values.word("terms") for _ in range(design.random.randint(1, 6)))
    small = design if design.monospaced else design.scaled(design.pick(0.7, 0.8, 1))
    return small.text(text, design.pick("left", "left", "center"))


def with_footer(design: Design, body: Part) -> Part:
    """Half of the pages get three columns of particulars at their foot."""
    if design.chance(0.5):
        return body
    values, column = design.values, design.scaled(0.75).share(0.31, 0.32)
    columns = [column.text(f"{values.company()}\n{values.address()}")]
    colon = design.pick(":", ":", "")
    for kinds in (("phone", "mail", "code"), ("bank", "iban", "bic")):
        own = list(map(values.pair, kinds))
        lines = (column.text(text, lead=label + colon, bold_lead=False) for label, text in own)
        columns.append(stack(*lines).meaning(Truth.of_pairs(own)))
    footer = stack(rule(design.width) if design.chance(0.6) else None, spread(columns, design.width))
    return stack(body, space(max(12, design.height - body.height - footer.height - 1)), footer)


def _line_items(design: Design, *, priced: bool) -> Part:
    """The table of goods, and the totals: as its last rows, or as a block of their own."""
    values = design.values
    shares = {"position": 0.5, "article": 0.5, "day": 0.1, "description": 1, "quantity": 0.95, "unit": 0.4}
    shares |= {"price": 0.95, "discount": 0.2, "tax": 0.3, "amount": 1} if priced else {"shipped": 0.8, "unit": 0.8}
    names = [name for name, share in shares.items() if design.chance(share)]
    if "quantity" in names and design.chance(0.2):
        names.insert(0, names.pop(names.index("quantity")))
    aligns = ["left" if name in _LEFT_ALIGNED else "right" for name in names]
    if "quantity" in names and design.chance(0.3):
        aligns[names.index("quantity")] = "center"
    items, net = _items(design)
    header = [header_row(design, list(map(values.word, names)), aligns)]
    body = [[Cell(item[name], align) for name, align in zip(names, aligns, strict=True)] for item in items]
    style = design.pick("bare", "header", "three rules") if design.monospaced else design.pick(*STYLES)
    if style == "columns" and design.chance(0.6):  # the rules run on down the page
        body.append([Cell("\n" * design.random.randint(1, 6)) for _ in names])
    sums = _sums(design, net) if priced else []
    within = bool(sums) and len(names) > 2 and design.chance(0.35)
    rule_cells(design, header, body, style)
    body += _total_rows(design, sums, len(names), style) if within else []
    grid = replace(chosen_grid(design, tight=design.chance(0.3)), valign=design.pick(*["top"] * 5, "middle", "bottom"))
    grid = replace(grid, slack=1.04).fitted(
        header + body, design.width, wraps=(names.index("description"),), fill=1, even=design.pick(0, 0.3, 0.8)
    )
    table = grid.part(header + body).meaning(table_truth(header, body) + Truth(fields=sums * within))
    if within or not sums:
        return table
    block = pairs.totals(design, sums, fill=design.pick(0, 0.35, 0.45))
    left = design.but(width=min(design.width * 0.5, design.width - block.width - 20))
    neighbour = design.pick(None, None, None, _tax_summary, lambda narrow, _: small_print(narrow))
    foot = spread([neighbour(left, net) if neighbour else space(1), block], design.width)
    return stack(table, foot, gap=design.ems(0.7 if neighbour else 0.15, 1.6))


def _items(design: Design) -> tuple[list[dict[str, str]], float]:
    """Each item's text for every column that a table may have, and the sum of their amounts."""
    values, random = design.values, design.random
    money, pattern = design.pick(values.money, values.number, values.number), values.code_pattern()
    wordy, step, decimals = design.pick(0, 0.3, 0.6, 1), design.pick(1, 1, 10), design.pick(0, 0, 0, 2)
    items, net = [], 0.0
    for index in range(1, design.pick(1, 2, 2, 3, 3, 4, 5, 6, 8, 11) + 1):
        count, price = random.randint(1, 10 ** random.randint(0, 2)), round(10 ** random.uniform(0, 3.2), 2)
        lines = [values.goods(design.pick(0, 0, 1, 2))]
        for _ in range(design.pick(1, 1, 2, 3) * design.chance(wordy)):
            lines.append(design.pick(values.word("qualities"), values.goods(4), values.value("period"), values.code()))
        discount = design.pick(0, 0, 5, 10)
        net += count * price
        items.append(
            {
                "position": str(index * step),
                "article": values.filled(pattern),
                "day": values.date(),
                "description": "\n".join(lines),
                "quantity": values.number(count, decimals),
                "shipped": str(random.randint(0, count)),
                "unit": values.word("units"),
                "price": money(price),
                "discount": f"{discount}%" * bool(discount),
                "tax": f"{design.pick(7, 19, 20, 20)}{' ' * (values.language != 'en')}%",
                "amount": money(count * price),
            }
        )
    return items, net


def _sums(design: Design, net: float) -> list[Pair]:
    values, rate = design.values, design.pick(5, 7, 19, 20, 21)
    tax = values.word("tax") + design.pick("", f" {rate}%", f" ({rate}%)")
    amounts = {values.word("subtotal"): net, tax: round(net * rate / 100, 2)} if design.chance(0.85) else {}
    if amounts and design.chance(0.3):
        amounts[values.word("carriage")] = design.random.randint(4, 60)
    amounts[values.word("total")] = sum(amounts.values()) or net
    money = design.pick(values.money, values.money, values.number)
    return [(label, money(amount)) for label, amount in amounts.items()]


def _total_rows(design: Design, sums: list[Pair], columns: int, style: str) -> Rows:
    span, colon = design.pick(columns - 1, 2), design.pick("", ":")
    align = design.pick("right", "right", "left")
    edges = "tblr" if style in ("grid", "columns") else ""
    rows = []
    for index, (label, amount) in enumerate(sums):
        last = index == len(sums) - 1
        look = Cell(align="right", bold=last, edges=edges or "t" * (index == 0 or last))
        named = replace(look, text=label + colon, align=align, colspan=span, fixed=True)
        rows.append([*(Cell() for _ in range(columns - 1 - span)), named, replace(look, text=amount)])
    return rows


def _tax_summary(design: Design, net: float) -> Part:
    values = design.values
    bases = {20: net * 0.75, 5: net * 0.25} if design.chance(0.6) else {20: net}
    rows = [[f"{rate}%", values.number(base), values.number(base * rate / 100)] for rate, base in bases.items()]
    names = [values.word(name) for name in ("tax", "subtotal", "amount")]
    return plain_table(design.scaled(0.9), names, ["left", "right", "right"], rows)


def _transactions(design: Design, balance: float, moves: list[float]) -> Part:
    values, random = design.values, design.random
    flows = design.pick(["paid out", "paid in"], ["paid out", "paid in"], ["paid in", "paid out"], ["amount"])
    names = ["day", *["value day"] * design.chance(0.25), "description", *["article"] * design.chance(0.2), *flows]
    names += ["balance"] * design.chance(0.85)
    once_a_day, wordy, month, day = design.chance(0.4), design.pick(0, 0.4, 0.9), random.randint(1, 12), 0
    negative, case = design.pick("-{}", "{}-", "{} DR"), design.pick(str, str.upper)
    carried = "balance" in names and design.chance(0.6)
    rows = [{"description": values.word("opening"), "balance": values.number(balance)}] * carried
    for move in moves:
        same_day = bool(day) and design.chance(0.4)
        day, balance = min(28, day + (0 if same_day else random.randint(1, 3))), balance + move
        if same_day and once_a_day:
            rows[-1]["balance"] = ""
        more = [design.pick(values.code(), values.person(), values.value("iban"), values.goods(1)) for _ in range(2)]
        lines = [f"{values.word('payments')} {values.company()}", *more[: design.pick(1, 2) * design.chance(wordy)]]
        amount = values.number(abs(move))
        rows.append(
            {
                "day": "" if same_day and once_a_day else values.date(month, day),
                "value day": values.date(month, day),
                "description": case("\n".join(lines)),
                "article": values.filled("######"),
                "paid out" if move < 0 else "paid in": amount,
                "amount": negative.format(amount) if move < 0 else amount,
                "balance": values.number(balance),
            }
        )
    rows += [{"description": values.word("closing"), "balance": values.number(balance)}] * carried
    aligns = ["left" if name in _LEFT_ALIGNED else "right" for name in names]
    header, low = [header_row(design, list(map(values.word, names)), aligns)], design.chance(0.25)
    body = [
        [
            Cell(row.get(name, ""), align, valign="bottom" if low and align == "right" else None)
            for name, align in zip(names, aligns, strict=True)
        ]
        for row in rows
    ]
    rule_cells(design, header, body, design.pick("bare", "header") if design.monospaced else design.pick(*STYLES))
    wraps = (names.index("description"),)
    grid = chosen_grid(design).fitted(header + body, design.width, wraps=wraps, fill=1, even=random.random())
    return grid.part(header + body).meaning(table_truth(header, body))
