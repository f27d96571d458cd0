// The toolbar, legend, status line and scale. All text goes in as text, never as HTML.

const TOOLS = {
  inspect: ["Inspect", "i", "Look at a cell without labelling it"],
  click: ["Click", "p", "Label one cell; drag to pan"],
  brush: ["Brush", "b", "Drag to label; [ and ] set the size; hold Space to pan"],
  lasso: ["Lasso", "l", "Draw around cells; hold Space to pan"],
  erase: ["Erase", "e", "Click or drag to remove labels; hold Space to pan"],
};

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

function button(children, title, onclick, pressed) {
  const made = Object.assign(element("button", "", ...children), { title, onclick, type: "button" });
  if (pressed !== undefined) made.setAttribute("aria-pressed", pressed);
  return made;
}

// Rebuilds only on a change, so that a button is never swapped between its press and release.
function refill(parent, state, build) {
  const signature = JSON.stringify(state);
  if (parent.signature !== signature) parent.replaceChildren(...build().filter(Boolean));
  parent.signature = signature;
}

function swatch(colour) {
  const made = element("i", "lu-swatch");
  made.style.background = colour;
  return made;
}

function drawToolbar(map) {
  const { mode, prompt, skip } = map.paint;
  refill(map.parts.toolbar, [mode, prompt, skip, map.hand.tool], () => {
    if (mode === "view") return [];
    const tools = Object.entries(TOOLS).map(([tool, [name, key, help]]) =>
      button([name], `${help} (${key.toUpperCase()})`, () => map.hand.choose({ tool }), map.hand.tool === tool),
    );
    return [
      mode === "paint" ? element("div", "lu-group", ...tools) : element("div", "lu-prompt", prompt),
      element(
        "div",
        "lu-group",
        mode === "ask" && skip && button([element("kbd", "", "S"), skip], skip, () => map.hand.answer("skip")),
        button(["Undo"], "Undo your last stroke (Z)", () => map.report({ kind: "undo" })),
        button(["Redo"], "Redo (Y)", () => map.report({ kind: "redo" })),
      ),
    ];
  });
}

function drawLegend(map) {
  const { mode, classes, legend, keys } = map.paint;
  const picked = mode === "paint" && map.hand.landUse?.id;
  refill(map.parts.legend, [mode, classes, legend, keys, picked], () => {
    const picks = classes.map(({ id, name, colour }, i) => {
      const children = [i < 10 && element("kbd", "", (i + 1) % 10), swatch(colour), name];
      return button(children, name, () => map.hand.pick(i), id === picked);
    });
    const rest = [...legend, ...keys].filter(({ name }) => !classes.some((other) => other.name === name));
    return [...picks, ...rest.map(({ name, colour }) => element("span", "", colour ? swatch(colour) : element("i", "lu-dot"), name))];
  });
}

function drawStatus(map) {
  const { mode, badges } = map.paint;
  const waiting = map.outbox.gestures.some(({ kind }) => kind !== "inspect");
  const saving = !waiting ? "Saved" : map.outbox.late ? "Not saved yet: still trying. Keep this tab open." : "Saving…";
  map.root.dataset.saved = !waiting;
  refill(map.parts.status, [mode, badges, saving, map.tilesFailed], () => [
    ...badges.map((text) => element("span", "", text)),
    map.tilesFailed && element("span", "", "The background tiles did not load"),
    mode !== "view" && element("span", waiting && map.outbox.late ? "lu-late" : "lu-saving", saving),
  ]);
}

function drawScale(map, frame) {
  const groundPerPx = 1 / Math.cosh((2 * Math.PI * (map.shapes.origin[1] + map.view.target[1])) / WORLD_M) / frame.scale;
  const power = 10 ** Math.floor(Math.log10(120 * groundPerPx));
  const metres = power * [5, 2, 1].find((step) => step * power <= 120 * groundPerPx);
  map.parts.scale.style.width = `${metres / groundPerPx}px`;
  map.parts.scale.textContent = metres < 1000 ? `${metres} m` : `${metres / 1000} km`;
}

function drawTooltip(map, cell, [x, y]) {
  const { tooltip } = map.parts;
  tooltip.hidden = cell === undefined;
  if (tooltip.hidden) return;
  const { legend, codes, sureness, shareName, seeds, dots, stripes } = map.paint;
  const percent = (share) => `${Math.round(share / 2.55)}%`;
  const lines = [codes[cell] === NO_DATA ? "No data" : legend[codes[cell]]?.name];
  if (seeds?.[cell]) lines.push("Labelled, not predicted");
  else if (sureness && legend[codes[cell]]) lines.push(`${percent(sureness[cell])} ${shareName}`);
  legend.forEach(({ name }, code) => {
    const share = stripes?.[cell * legend.length + code];
    if (share) lines.push(`${name} ${percent(share)}`);
  });
  if (legend[dots?.[cell]]) lines.push(`True class: ${legend[dots[cell]].name}`);
  tooltip.replaceChildren(...[...lines, `Cell ${map.shapes.ids[cell]}`].filter(Boolean).map((line) => element("div", "", line)));
  const { width, height } = map.frame;
  tooltip.style.transform = `translate(${x}px, ${y}px) translate(${x > width - 220 ? "-110%" : "14px"}, ${y > height - 110 ? "-110%" : "14px"})`;
}
