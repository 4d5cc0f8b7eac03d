// The panel beside the picture: the solution's numbers or, with no kernel, code to carry on with.

function makeReport() {
  const [message, facts, table] = [html("p"), html("dl"), html("table")];
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const fact = ([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", { "data-fact": name }, value));
  const show = (scene) => {
    message.className = scene.solved ? "message" : "message unsolved";
    message.textContent = scene.message;
    facts.replaceChildren(...scene.facts.map(fact));
    table.replaceChildren(...scene.table.map((cells, i) => row(i ? "td" : "th", cells)));
  };
  const scroll = html("div", { class: "scroll" }, table);
  return { node: html("div", { class: "report" }, message, facts, scroll), show };
}

function makeDisconnectedNotice(setting) {
  const text =
    "Disconnected: this explorer's kernel has restarted or stopped, so nothing is being solved. " +
    "To carry on with these points, paste this code into a cell and run it.";
  const message = html("p", { class: "message unsolved", role: "alert" }, text);
  const code = html("textarea", { readonly: "", rows: 12, "aria-label": "Python code to paste" });
  code.onfocus = () => code.select();
  const show = (state) => (code.value = pythonCode(setting.python, state));
  return { node: html("div", { class: "report" }, message, code), show };
}

/** Python that opens a new explorer in this state. It is written here because Python is gone. */
function pythonCode({ labels, fractions, coef0, custom_kernel, colours }, state) {
  // What was typed stays a string unless it is plainly a short number.
  const number = (text) =>
    /^(0|[1-9]\d{0,4})(\.\d{1,4})?$/.test(text) ? text : JSON.stringify(text);
  const exact = new Map(fractions);
  const coordinate = (value) => (exact.has(value) ? `"${exact.get(value)}"` : value);
  const rows = state.points.map((point) => `[${point.map(coordinate).join(", ")}]`);
  const [gamma, degree] = [number(state.gamma), number(state.degree)];
  const kernel = {
    polynomial: `svm.Polynomial(degree=${degree}, gamma=${gamma}, coef0=${number(coef0)})`,
    radial: `svm.Radial(gamma=${gamma})`,
    custom: custom_kernel,
  }[state.kernel];
  const [minus, plus] = labels;
  const options = [`positive=${plus}`];
  if (state.mode !== "hard") options.push(`${state.soft_mode}=${number(state[state.soft_mode])}`);
  if (kernel) options.push(`kernel=${kernel}`);
  if (state.snap) options.push("snap=True");
  if (colours) options.push(`colours={${minus}: "${colours[0]}", ${plus}: "${colours[1]}"}`);
  return [
    "import svm_qp as svm",
    "",
    `X = [${rows.join(", ")}]`,
    `y = [${state.signs.map((sign) => (sign > 0 ? plus : minus)).join(", ")}]`,
    `explorer = svm.explore(X, y, ${options.join(", ")})`,
    "explorer",
  ].join("\n");
}
