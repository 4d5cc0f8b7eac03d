// The look of every PDF. Its fonts come with Typst, so it is the same on every machine.
#set page(paper: "a4", margin: (x: 2.2cm, y: 2.2cm), numbering: "1")
#set text(font: ("New Computer Modern", "New Computer Modern Math"), size: 10.5pt)
#set par(spacing: 1.1em)
#show heading: set block(above: 1.5em, below: 0.9em)
#show heading.where(level: 1): set text(size: 17pt)
#show math.equation.where(block: true): set par(leading: 0.75em)
#set table(stroke: none, inset: (x: 0.6em, y: 0.42em), align: left + horizon)

#let good = text.with(fill: rgb("#00694b"))
#let warning = text.with(fill: rgb("#8a5a00"))
#let bad = text.with(fill: rgb("#b3261e"))
#let rule = table.hline(stroke: 0.6pt)

// In smaller type, where it would otherwise run into the margin.
#let fitted(body) = layout(room => {
  let width = measure(body).width
  set text(size: 1em * calc.min(1, 0.99 * room.width / width))
  body
})

#let over-pages(body) = {
  show math.equation.where(block: true): set block(breakable: true)
  body
}

#let picture(svg, caption) = block(breakable: false, width: 100%, align(center, {
  image(bytes(svg), format: "svg")
  text(size: 0.9em, caption)
}))

