// Pointer and keyboard: turns what the user does into gestures.

const CLICK_SLOP_PX = 5;

class Hand {
  constructor(map) {
    this.map = map;
    Object.assign(this, { tool: "click", brushPx: 16 }, JSON.parse(sessionStorage.getItem("landuse hand")));
    const surface = map.parts.cells;
    surface.addEventListener("pointerdown", (event) => this.press(event));
    surface.addEventListener("pointermove", (event) => this.move(event));
    surface.addEventListener("pointerup", () => this.release());
    surface.addEventListener("pointercancel", () => this.drop());
    surface.addEventListener("pointerleave", () => this.hover());
    addEventListener("keydown", (event) => this.key(event));
    addEventListener("keyup", (event) => event.key === " " && this.holdPan(false));
    for (const kind of ["pointerup", "keyup"]) addEventListener(kind, (event) => this.leaveList(event), true);
  }

  get landUse() {
    const { classes } = this.map.paint;
    return classes.find(({ id }) => id === this.classId) ?? classes[0];
  }

  // The tool in effect: a map that is not for painting can only be inspected.
  get using() {
    return this.map.paint.mode === "paint" && !this.panning ? this.tool : "inspect";
  }

  get draws() {
    return ["brush", "lasso", "erase"].includes(this.using);
  }

  choose(choice) {
    const { tool, classId, brushPx } = Object.assign(this, choice);
    sessionStorage.setItem("landuse hand", JSON.stringify({ tool, classId, brushPx }));
    this.map.showHand();
  }

  holdPan(panning) {
    if (this.panning !== panning && this.map.paint) this.choose({ panning });
  }

  pick(position) {
    const landUse = this.map.paint.classes[position];
    if (!landUse) return;
    if (this.map.paint.mode === "ask") this.answer("label", landUse);
    else this.choose({ classId: landUse.id, tool: ["inspect", "erase"].includes(this.tool) ? "click" : this.tool });
  }

  // Until the next question is on screen there is no cell to answer for.
  answer(kind, landUse) {
    const { paint, outbox } = this.map;
    if (paint.chosen === null || outbox.gestures.length) return;
    this.map.report({ kind, cells: [paint.chosen], class_id: landUse?.id });
  }

  get listens() {
    const { paint, root } = this.map;
    return root.isConnected && paint && paint.mode !== "view";
  }

  // A list keeps the focus after a choice, and would take the keys that are meant for the map.
  leaveList({ target, key }) {
    if (!this.listens || !target.closest(key === "Enter" ? "[role=combobox]" : "[role=option]")) return;
    setTimeout(() => document.activeElement.matches("[role=combobox][aria-expanded=false]") && document.activeElement.blur(), 50);
  }

  key(event) {
    const { paint } = this.map;
    const typing = event.composedPath()[0].closest?.("textarea, [contenteditable=true], input:not([type=range], [type=checkbox], [type=radio])");
    if (typing || event.altKey || !this.listens) return;
    const key = event.key.toLowerCase();
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code);
    const tool = Object.keys(TOOLS).find((name) => TOOLS[name][1] === key);
    if (key === "z" || key === "y") this.map.report({ kind: key === "y" || event.shiftKey ? "redo" : "undo" });
    else if (event.ctrlKey || event.metaKey) return;
    else if (key === "[" || key === "]") this.choose({ brushPx: Math.max(4, Math.min(80, this.brushPx + (key === "]" ? 4 : -4))) });
    else if (digit) event.repeat || this.pick((Number(digit[1]) + 9) % 10);
    else if (key === "s" && paint.mode === "ask" && paint.skip) event.repeat || this.answer("skip");
    else if (key === " " && this.pointer) this.holdPan(true);
    else if (key === "escape") return this.drop();
    else if (tool && paint.mode === "paint") this.choose({ tool });
    else return;
    event.preventDefault();
  }

  press(event) {
    if (event.button !== 0 || !event.isPrimary) return this.drop();
    document.activeElement?.blur();
    const start = [event.offsetX, event.offsetY];
    this.stroke = { tool: this.using, start, last: start, cells: new Set(), points: [] };
    event.target.setPointerCapture(event.pointerId);
    this.move(event);
  }

  move(event) {
    const { stroke, map } = this;
    const point = [event.offsetX, event.offsetY];
    if (stroke) {
      stroke.moved ||= Math.hypot(point[0] - stroke.start[0], point[1] - stroke.start[1]) > CLICK_SLOP_PX;
      if (stroke.tool === "lasso") stroke.points.push(map.frame.toWorld(point));
      if (stroke.tool === "brush" || (stroke.tool === "erase" && stroke.moved)) this.sweep(stroke.last, point);
      stroke.last = point;
    }
    this.hover(point);
  }

  // A quick drag reports few points, so the brush is stepped along the line between them.
  sweep([ax, ay], [bx, by]) {
    const { frame, shapes } = this.map;
    const steps = Math.ceil((2 * Math.hypot(bx - ax, by - ay)) / this.brushPx) || 1;
    for (let i = 0; i <= steps; i++) {
      const centre = frame.toWorld([ax + ((bx - ax) * i) / steps, ay + ((by - ay) * i) / steps]);
      for (const cell of shapes.brushed(...centre, this.brushPx / frame.scale)) this.stroke.cells.add(cell);
    }
  }

  release() {
    const { stroke, map } = this;
    if (!stroke) return;
    const under = stroke.moved ? undefined : map.shapes.at(...map.frame.toWorld(stroke.start));
    const covered = stroke.tool === "lasso" ? map.shapes.lassoed(stroke.points) : stroke.cells;
    const cells = [...new Set([...covered, under])].filter((cell) => cell !== undefined);
    const kind = { inspect: "inspect", erase: "erase" }[stroke.tool] ?? "label";
    this.stroke = null;
    if (cells.length && (kind !== "inspect" || map.paint.inspects)) {
      const classId = kind === "label" ? this.landUse.id : null;
      map.report({ kind, cells: cells.map((cell) => map.shapes.ids[cell]), class_id: classId });
    } else map.showInk();
  }

  drop() {
    this.stroke = null;
    this.map.showInk();
  }

  hover(point) {
    const { map } = this;
    this.pointer = point;
    this.hovered = point && !this.stroke?.moved ? map.shapes.at(...map.frame.toWorld(point)) : undefined;
    drawTooltip(map, this.hovered, point ?? [0, 0]);
    map.showInk();
  }
}
