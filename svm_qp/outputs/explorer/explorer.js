// The explorer's browser half. It turns gestures into edits and draws what Python sends back;
// it does no mathematics. Users' words only ever become text nodes.

const SVG = "http://www.w3.org/2000/svg";
const GUTTER = 38; // room for the tick labels
const MOST_NUMBERED = 20;
const SHAPES = {
  plus: "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
  minus: "M0-7.5 7 5H-7Z",
  on: "M-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0",
  inside: "M-10-10H10V10H-10Z",
  misclassified: "M0-14 14 0 0 14-14 0Z",
  star: "M0-11 2.6-3.6 10.5-3.4 4.2 1.4 6.5 8.9 0 4.4-6.5 8.9-4.2 1.4-10.5-3.4-2.6-3.6Z",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function fill(node, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
const svg = (tag, ...rest) => fill(document.createElementNS(SVG, tag), ...rest);
const classOf = (sign) => (sign > 0 ? "plus" : "minus");

/** The state as the user has left it. At most one edit is on its way to Python at a time. */
class Draft {
  constructor(model, redraw) {
    Object.assign(this, { model, redraw, view: Math.random(), waiting: false, unsent: false });
    this.state = structuredClone(model.get("scene").state);
  }

  edit(change) {
    const before = JSON.stringify(this.state);
    change(this.state);
    if (JSON.stringify(this.state) === before) return;
    this.unsent = true;
    this.flush();
    this.redraw();
  }

  flush() {
    if (this.waiting || !this.unsent) return;
    Object.assign(this, { waiting: true, unsent: false });
    this.model.send({ view: this.view, state: structuredClone(this.state) });
  }

  onMessage = ({ done }) => {
    if (done !== this.view) return;
    this.waiting = false;
    this.flush();
    this.redraw();
  };

  // A scene may answer an older edit, and must not pull the dragged point back.
  onScene = () => {
    if (!this.waiting) this.state = structuredClone(this.model.get("scene").state);
    this.redraw();
  };
}

/** Between the data's coordinates and the picture's. */
class Scale {
  constructor({ low, high, side }) {
    Object.assign(this, { low, high, side, size: [high[0] - low[0], high[1] - low[1]] });
    // About a pixel, as a power of ten, so that coordinates stay short decimals.
    this.digits = this.size.map((size) => -Math.floor(Math.log10(size / 100)));
  }

  toPixels([x, y]) {
    const { low, high, size, side } = this;
    return [((x - low[0]) / size[0]) * side, ((high[1] - y) / size[1]) * side];
  }

  toData({ x, y }) {
    const { low, high, size, side } = this;
    return [low[0] + (x / side) * size[0], high[1] - (y / side) * size[1]];
  }

  settle(point, snap) {
    return point.map((value, axis) => {
      const digits = snap ? 0 : this.digits[axis];
      const [least, most] = [this.low[axis], this.high[axis]].map((end) => end * 10 ** digits);
      const whole = Math.round(value * 10 ** digits);
      return Number(`${Math.min(Math.max(whole, Math.ceil(least)), Math.floor(most))}e${-digits}`);
    });
  }
}

function makeControls(setting, draft) {
  const choice = (name, options) => {
    const items = options.map(([value, text]) => html("option", { value }, text));
    const select = html("select", { name }, ...items);
    select.onchange = () => draft.edit((state) => (state[name] = select.value));
    return { node: html("label", {}, name, select), show: (state) => (select.value = state[name]) };
  };
  const number = (name, text, applies, range, logarithmic) => {
    const box = html("input", { name, type: "text", size: 5 });
    const slider = html("input", { type: "range", "aria-label": `${text} slider` });
    const node = html("label", {}, text, slider, box);
    const slid = () => (logarithmic ? Number((10 ** slider.value).toPrecision(2)) : slider.value);
    box.oninput = () => draft.edit((state) => (state[name] = box.value));
    slider.oninput = () => draft.edit((state) => (state[name] = String(slid())));
    const show = (state) => {
      node.hidden = !applies(state);
      fill(slider, range(state));
      const [top, bottom = 1] = state[name].split("/");
      if (box.value !== state[name]) box.value = state[name];
      if (!slider.matches(":focus"))
        slider.value = logarithmic ? Math.log10(top / bottom) : top / bottom;
    };
    return { node, show };
  };
  const decades = (most) => () => ({ min: -most, max: most, step: 0.05 });
  const budgets = ({ signs }) => {
    const plus = signs.filter((sign) => sign > 0).length;
    return { min: 0, max: 2 * Math.min(plus, signs.length - plus), step: 0.1 };
  };
  const degrees = () => ({ min: 1, max: 6, step: 1 });
  const snap = html("input", { type: "checkbox", name: "snap" });
  snap.onchange = () =>
    draft.edit((state) => {
      state.snap = snap.checked;
      if (state.snap) state.points = state.points.map((point) => point.map(Math.round));
    });
  const controls = [
    choice("mode", [
      ["hard", "hard margin"],
      ["cost", "cost"],
      ["budget", "budget"],
    ]),
    number("cost", "cost", (state) => state.mode === "cost", decades(3), true),
    number("budget", "budget", (state) => state.mode === "budget", budgets),
    choice(
      "kernel",
      setting.kernels.map((name) => [name, name]),
    ),
    number("degree", "degree", (state) => state.kernel === "polynomial", degrees),
    number(
      "gamma",
      "γ",
      (state) => ["polynomial", "radial"].includes(state.kernel),
      decades(2),
      true,
    ),
    {
      node: html("label", {}, snap, "snap to integers"),
      show: (state) => (snap.checked = state.snap),
    },
  ];
  return {
    node: html("div", { class: "row" }, ...controls.map(({ node }) => node)),
    show: (state) => controls.forEach((control) => control.show(state)),
  };
}

function makeTools(setting, draft) {
  const tools = { node: html("div", { class: "row" }), current: "plus" };
  const [minus, plus] = setting.classes;
  const names = {
    plus: `● add ${plus}`,
    minus: `▲ add ${minus}`,
    relabel: "relabel",
    delete: "delete",
  };
  const buttons = Object.entries(names).map(([name, text]) => {
    const button = html("button", { name, "aria-pressed": name === tools.current }, text);
    button.onclick = () => {
      tools.current = name;
      buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
    };
    return button;
  });
  const action = (name, change) =>
    Object.assign(html("button", { name }, name), { onclick: () => draft.edit(change) });
  tools.node.append(
    "A click will",
    ...buttons,
    html("span", { class: "gap" }),
    action("clear", (state) => Object.assign(state, { points: [], signs: [] })),
    action("reset", (state) => Object.assign(state, structuredClone(setting.first))),
  );
  return tools;
}

function makeAxes({ ticks, names, side }, scale) {
  const axes = svg("g", { class: "axes" }, svg("rect", { width: side, height: side }));
  for (const [value, text] of ticks[0]) {
    const [x] = scale.toPixels([value, 0]);
    axes.append(svg("path", { d: `M${x} 0V${side}` }), svg("text", { x, y: side + 14 }, text));
  }
  for (const [value, text] of ticks[1]) {
    const [, y] = scale.toPixels([0, value]);
    const label = svg("text", { transform: `translate(-6 ${y}) rotate(-90)` }, text);
    axes.append(svg("path", { d: `M0 ${y}H${side}` }), label);
  }
  axes.append(
    svg("text", { x: side / 2, y: side + 31 }, names[0]),
    svg("text", { transform: `translate(-25 ${side / 2}) rotate(-90)` }, names[1]),
  );
  return axes;
}

/** The same node is kept for each point, so that it keeps the keyboard's focus. */
function drawPoints(layer, { points, signs }, marks, scale) {
  while (layer.children.length > points.length) layer.lastChild.remove();
  points.forEach((point, i) => {
    const node = layer.children[i] ?? layer.appendChild(svg("g", { tabindex: 0, "data-index": i }));
    const { place, alpha } = (marks.length === points.length && marks[i]) || {};
    const name = classOf(signs[i]);
    fill(node, { class: `point ${name}`, transform: `translate(${scale.toPixels(point)})` });
    node.replaceChildren(
      svg("title", {}, `${i + 1}: (${point.join(", ")})${alpha ? `, α = ${alpha}` : ""}`),
      svg("circle", { class: "handle", r: 12 }),
      svg("path", { class: "marker", d: SHAPES[name] }),
    );
    if (SHAPES[place])
      node.append(svg("path", { class: alpha ? "ring" : "ring idle", d: SHAPES[place] }));
    if (points.length > MOST_NUMBERED) return;
    node.append(svg("text", { x: -15, y: -11 }, i + 1));
    if (alpha) node.append(svg("text", { y: 26 }, `α = ${alpha}`));
  });
}

function listenForGestures(picture, draft, tools, scale) {
  const indexOf = (event) => Number(event.target.closest(".point")?.dataset.index ?? -1);
  const pixelsOf = ({ clientX, clientY }) =>
    new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
  const move = (i, point) =>
    draft.edit((state) => (state.points[i] = scale.settle(point, state.snap)));
  const actions = {
    relabel: (i) => draft.edit((state) => (state.signs[i] *= -1)),
    delete: (i) =>
      draft.edit((state) => [state.points, state.signs].forEach((list) => list.splice(i, 1))),
  };
  let press = null;

  picture.onpointerdown = (event) => {
    if (event.button !== 0) return;
    press = { index: indexOf(event), start: pixelsOf(event), dragged: false };
    picture.setPointerCapture(event.pointerId);
  };
  picture.onpointermove = (event) => {
    if (!press) return;
    const now = pixelsOf(event);
    press.dragged ||= Math.hypot(now.x - press.start.x, now.y - press.start.y) > 3;
    if (press.dragged && press.index >= 0) move(press.index, scale.toData(now));
  };
  picture.onpointercancel = () => (press = null);
  picture.onpointerup = () => {
    const click = press && !press.dragged ? press : null;
    press = null;
    if (!click) return;
    if (click.index >= 0) return actions[tools.current]?.(click.index);
    const { x, y } = click.start;
    if (tools.current in actions || Math.min(x, y) < 0 || Math.max(x, y) > scale.side) return;
    draft.edit((state) => {
      state.points.push(scale.settle(scale.toData(click.start), state.snap));
      state.signs.push(tools.current === "plus" ? 1 : -1);
    });
  };
  picture.onkeydown = (event) => {
    const [i, arrow] = [indexOf(event), ARROWS[event.key]];
    const action = { Delete: actions.delete, Backspace: actions.delete, r: actions.relabel }[
      event.key
    ];
    if (i < 0 || !(arrow || action)) return;
    event.preventDefault();
    event.stopPropagation();
    if (action) return action(i);
    const step = (axis) => (draft.state.snap ? 1 : 10 ** (1 - scale.digits[axis]));
    move(
      i,
      draft.state.points[i].map((value, axis) => value + arrow[axis] * step(axis)),
    );
  };
}

function drawShapes(layer, { paths, common }, scale) {
  const shapes = Object.entries(paths).map(([name, d]) => svg("path", { class: name, d }));
  layer.replaceChildren(...shapes);
  if (!common) return;
  const transform = `translate(${scale.toPixels(common)})`;
  layer.append(svg("path", { class: "common", d: SHAPES.star, transform }));
}

function drawReport({ message, facts, table }, scene) {
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const fact = ([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", { "data-fact": name }, value));
  fill(message, { class: scene.solved ? "message" : "message unsolved" }).textContent =
    scene.message;
  facts.replaceChildren(...scene.facts.map(fact));
  table.replaceChildren(...scene.table.map((cells, i) => row(i ? "td" : "th", cells)));
}

function render({ model, el }) {
  const setting = model.get("setting");
  const [scale, draft] = [new Scale(setting), new Draft(model, redraw)];
  const [controls, tools] = [makeControls(setting, draft), makeTools(setting, draft)];
  const [shapes, points] = [svg("g", { class: "shapes" }), svg("g")];
  const viewBox = [-GUTTER, -4, setting.side + GUTTER + 4, setting.side + GUTTER + 4];
  const picture = svg(
    "svg",
    { viewBox: viewBox.join(" ") },
    makeAxes(setting, scale),
    shapes,
    points,
  );
  const report = { message: html("p"), facts: html("dl"), table: html("table") };
  const key = "Drag any point. ○ on the margin, □ inside it, ◇ misclassified, ◌ α = 0.";
  const root = html(
    "div",
    { class: "svm-explorer", "data-lm-suppress-shortcuts": "true" },
    controls.node,
    tools.node,
    html(
      "div",
      { class: "panels" },
      html("div", { class: "board" }, picture, html("p", { class: "key" }, key)),
      html(
        "div",
        { class: "report" },
        report.message,
        report.facts,
        html("div", { class: "scroll" }, report.table),
      ),
    ),
  );
  let drawn = null;

  function redraw() {
    const scene = model.get("scene");
    root.setAttribute("aria-busy", draft.waiting);
    controls.show(draft.state);
    drawPoints(points, draft.state, scene.marks, scale);
    if (scene === drawn) return;
    drawn = scene;
    drawShapes(shapes, scene, scale);
    drawReport(report, scene);
  }

  listenForGestures(picture, draft, tools, scale);
  model.on("change:scene", draft.onScene);
  model.on("msg:custom", draft.onMessage);
  el.append(root);
  redraw();
  return () => {
    model.off("change:scene", draft.onScene);
    model.off("msg:custom", draft.onMessage);
  };
}

export default { render };
