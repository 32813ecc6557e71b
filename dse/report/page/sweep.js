// A sweep's front: its plot, filters and list, and the designs that are open.

const designs = data.designs;
const byId = new Map(designs.map((design) => [design.design, design]));
const boardShare = (design) => Math.max(...resources.map(({ key, capacity }) => (capacity ? design[key] / capacity : 0)));
const rolesOf = (design) => Object.keys(data.highlights).filter((role) => data.highlights[role] === design.design);

const asPercent = (key) => ({ isLinear: true, value: (design) => (isGiven(design[key]) ? Number((100 * design[key]).toPrecision(12)) : null) });
const metrics = data.metrics.map((metric) => ({ ...metric, ...(metric.isFraction && asPercent(metric.key)) }));
const measures = [
  { label: "epoch, s", key: "epoch_seconds" },
  { label: latencyLabel(designs[0]), key: "latency_us" },
  ...metrics.filter((metric) => metric.isSpeed),
  { label: "share of the board, %", value: (design) => 100 * boardShare(design), isResource: true,
    limit: 100 * Math.max(...resources.map(({ limit, capacity }) => limit / (capacity || 1))) },
  ...resources.map((resource) => ({ ...resource, isResource: true })),
  ...metrics.filter((metric) => !metric.isSpeed),
].filter((measure) => isGiven(valueOf(measure, designs[0])));
const measureNamed = (label) => measures.find((measure) => measure.label === label);

const groupings = {
  architecture: (design) => filledIn(traitsOf(design).group, design) ?? design.architecture,
  precision: (design) => design.precision,
  source: (design) => (design.confirmed === "passed" ? "confirmed" : design.source),
  fidelity: (design) => design.fidelity,
  synthesis: (design) => (design.cliffs > 0 ? "may fail or take hours" : "no known cliff"),
  Verilog: (design) => (design.has_verilog === false ? "has none" : "has Verilog"),
};
const groupsOf = (grouping) => [...new Set(designs.map(groupings[grouping]))].sort();

const view = {
  x: measures[0],
  y: measureNamed("share of the board, %"),
  isLog: true,
  colouring: "series",
  filters: new Map(),
  order: { column: measures[0], sign: 1 },
  open: [],
};
const shownDesigns = () => designs.filter((design) => [...view.filters.values()].every((passes) => passes(design)));

// The plot.

/** A log axis gets lines at 1, 2 and 5 where it spans enough for that, and else at round steps. */
function roundLogTicks(scale) {
  const ticks = [];
  for (let power = Math.floor(Math.log10(scale.min)); 10 ** power <= scale.max; ++power) {
    for (const step of [1, 2, 5]) ticks.push({ value: Number(step + "e" + power) });
  }
  const inside = ticks.filter(({ value }) => value >= scale.min && value <= scale.max);
  const span = scale.max - scale.min;
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(span / 7))).find((size) => span / size <= 7);
  const evenly = [0, 1, 2, 3, 4, 5, 6, 7].map((index) => ({ value: (Math.ceil(scale.min / step) + index) * step }))
    .filter(({ value }) => value <= scale.max);
  scale.ticks = inside.length >= 3 ? inside : evenly;
}

function scaleFor(measure) {
  const values = designs.map((design) => valueOf(measure, design));
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const title = measure.label + (measure.isResource ? " (estimated)" : "");
  if (!view.isLog || measure.isLinear || least <= 0) return axis(title, { type: "linear", grace: "3%", ...(least < 0.05 * most && { min: 0 }) });
  return axis(title, {
    type: "logarithmic", min: least / 1.15, max: most * 1.25, afterBuildTicks: roundLogTicks, ticks: { callback: number, maxRotation: 0 },
  });
}

/** The groups that get a colour each. The series are those of pareto.svg. */
const colourGroups = () => view.colouring === "series" ? data.series
  : groupsOf(view.colouring).map((name, index) => ({ name, colour: palette.series[index % palette.series.length], marker: "circle" }));

function datasets() {
  const shown = shownDesigns();
  const groupOf = groupings[view.colouring] ?? ((design) => design.style.name);
  return colourGroups().map(({ name, colour }) => {
    const members = shown.filter((design) => groupOf(design) === name);
    return {
      label: name,
      data: members.map((design) => ({ x: valueOf(view.x, design), y: valueOf(view.y, design), design })),
      borderColor: colour,
      backgroundColor: members.map((design) => fillOf({ ...design.style, colour })),
      pointStyle: members.map((design) => design.style.marker),
      radius: members.map((design) => (design.confirmed ? 7 : 4)),
      hoverRadius: 7,
      hitRadius: 3,
      clip: 8,
    };
  });
}

/** Draws a staircase through the Pareto front of the two chosen axes, among the designs that pass the filters. */
function drawBestOnAxes({ ctx: pen, chartArea, scales }) {
  const cost = (name, design) => (view[name].isGain ? -1 : 1) * valueOf(view[name], design);
  const pixel = (name, design) => scales[name].getPixelForValue(valueOf(view[name], design));
  pen.save();
  pen.beginPath();
  pen.rect(chartArea.left, chartArea.top, chartArea.width, chartArea.height);
  pen.clip();
  pen.beginPath();
  let best = null;
  for (const design of shownDesigns().sort((a, b) => cost("x", a) - cost("x", b) || cost("y", a) - cost("y", b))) {
    if (best && cost("y", design) >= cost("y", best)) continue;
    if (best) pen.lineTo(pixel("x", design), pixel("y", best));
    pen.lineTo(pixel("x", design), pixel("y", design));
    best = design;
  }
  pen.strokeStyle = palette.grey;
  pen.stroke();
  pen.restore();
}

/** Draws the study's limit on each axis that shows a resource, if the limit is in view. */
function drawLimits({ ctx: pen, chartArea: { left, right, top, bottom }, scales }) {
  pen.save();
  pen.setLineDash(data.limit.dashes);
  Object.assign(pen, { strokeStyle: data.limit.colour, fillStyle: data.limit.colour, font: "12px system-ui, sans-serif", textAlign: "right" });
  for (const name of ["x", "y"].filter((name) => view[name].limit >= scales[name].min && view[name].limit <= scales[name].max)) {
    const at = scales[name].getPixelForValue(view[name].limit);
    const [start, end] = name === "x" ? [[at, bottom], [at, top]] : [[left, at], [right, at]];
    pen.beginPath();
    pen.moveTo(...start);
    pen.lineTo(...end);
    pen.stroke();
    pen.fillText(data.limit.name, end[0] - 4, end[1] + 14);
  }
  pen.restore();
}

/** Where a label of `width` beside `mark` stays inside the plot and covers the fewest `points`. */
function clearestPlace(mark, width, points, area) {
  const places = [-9, 20, 4, -22, 33].flatMap((down) => [13, -13 - width].map((across) => ({ left: mark.x + across, line: mark.y + down })));
  const cost = ({ left, line }) => (left < area.left || left + width > area.right || line < area.top + 6 || line > area.bottom ? Infinity
    : points.filter(({ x, y }) => x > left - 4 && x < left + width + 4 && y > line - 14 && y < line + 9).length);
  return places.reduce((best, place) => (cost(place) < cost(best) ? place : best));
}

/** Rings and names the highlighted and the open designs. */
function drawMarks({ ctx: pen, chartArea, scales }) {
  const pixelOf = (design) => ({ x: scales.x.getPixelForValue(valueOf(view.x, design)), y: scales.y.getPixelForValue(valueOf(view.y, design)) });
  const points = shownDesigns().map(pixelOf);
  const marked = shownDesigns().filter((design) => view.open.includes(design) || rolesOf(design).length > 0);
  pen.save();
  Object.assign(pen, { font: "600 12px system-ui, sans-serif", fillStyle: palette.ink });
  for (const design of marked) {
    const { x, y } = pixelOf(design);
    if (x < chartArea.left || x > chartArea.right || y < chartArea.top || y > chartArea.bottom) continue;
    Object.assign(pen, { strokeStyle: palette.ink, lineWidth: view.open.includes(design) ? 2.5 : 1 });
    pen.beginPath();
    pen.arc(x, y, 9, 0, 2 * Math.PI);
    pen.stroke();
    const text = [design.design, ...rolesOf(design)].join(" ");
    const { left, line } = clearestPlace({ x, y }, pen.measureText(text).width, points, chartArea);
    Object.assign(pen, { strokeStyle: "white", lineWidth: 4 });
    pen.strokeText(text, left, line);
    pen.fillText(text, left, line);
  }
  pen.restore();
}

/** Zooms or pans: each end of an axis takes the value that is now at `move(its pixel, "x" or "y")`. */
function moveWindow(move) {
  for (const name of ["x", "y"]) {
    const scale = chart.scales[name];
    const [min, max] = [0, 1].map((end) => scale.getValueForPixel(move(scale.getPixelForDecimal(end), name)));
    if (max - min > 1e-6 * Math.abs(max) && max < 1e18 && Math.abs(min) > 1e-18) Object.assign(chart.options.scales[name], { min, max });
  }
  chart.update();
}

function listenToPointer(canvas) {
  const placeOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  let dragged = 0;
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const centre = placeOf(event);
    moveWindow((pixel, name) => centre[name] + (pixel - centre[name]) * 1.25 ** Math.sign(event.deltaY));
  }, { passive: false });
  canvas.onpointerdown = () => (dragged = 0);
  canvas.onpointermove = (event) => {
    if (event.buttons !== 1) return;
    const step = { x: event.movementX, y: event.movementY };
    dragged += Math.hypot(step.x, step.y);
    moveWindow((pixel, name) => pixel - step[name]);
  };
  // Marks may cover each other, so further clicks on one spot go through all that are there.
  let last = {};
  canvas.onclick = (event) => {
    const under = ["nearest", "point"].flatMap((mode) => chart.getElementsAtEventForMode(event, mode, { intersect: true }, false))
      .map((hit) => chart.data.datasets[hit.datasetIndex].data[hit.index].design);
    if (under.length === 0 || dragged >= 4) return;
    const [place, stack] = [placeOf(event), [...new Set(under)]];
    last = { ...place, repeats: place.x === last.x && place.y === last.y ? last.repeats + 1 : 0 };
    choose(stack[last.repeats % stack.length], event.shiftKey);
  };
}

function addPlot(parent) {
  const callbacks = {
    title: ([{ raw: { design } }]) => `${design.design}: ${summaryOf(design)}`,
    label: ({ raw: { design } }) => [
      ...measures.map((measure) => `${measure.label}: ${number(valueOf(measure, design))}`),
      `cycles are ${design.source}, and resources estimated`,
    ],
  };
  const generateLabels = () => [...colourGroups(), ...data.markers].map((style) =>
    ({ text: style.name, pointStyle: style.marker, strokeStyle: style.colour, fillStyle: fillOf(style), lineWidth: 1 }));
  return addChart(parent, "The Pareto front. The list below has the same designs.", {
    type: "scatter",
    plugins: [{ id: "limits", beforeDatasetsDraw: drawLimits }, { id: "marks", beforeDatasetsDraw: drawBestOnAxes, afterDatasetsDraw: drawMarks }],
    options: {
      scales: { x: scaleFor(view.x), y: scaleFor(view.y) },
      interaction: { mode: "nearest", intersect: true },
      plugins: {
        legend: { onClick: null, labels: { usePointStyle: true, boxHeight: 7, generateLabels } },
        tooltip: { callbacks, displayColors: false, filter: (_, index) => index === 0 },
      },
    },
  });
}

function resetAxes() {
  chart.options.scales = { x: scaleFor(view.x), y: scaleFor(view.y) };
  chart.update();
}

// The controls.

function menu(label, names, chosen, onChange) {
  const options = names.map((name) => element("option", { selected: name === chosen }, name));
  return element("label", {}, label + " ", element("select", { name: label, onchange: (event) => onChange(event.target.value) }, options));
}

// A click on the plot does not scroll, since a second may follow.
const jump = element("button", { id: "jump", onclick: () => opened.scrollIntoView() });

function plotControls() {
  const axisMenu = (name) => menu(name, measures.map((measure) => measure.label), view[name].label, (label) => {
    view[name] = measureNamed(label);
    showFront();
    resetAxes();
  });
  const onchange = (event) => { view.isLog = event.target.checked; resetAxes(); };
  return element("div.row", {}, axisMenu("x"), axisMenu("y"),
    menu("colour", ["series", "architecture", "precision", "source"], view.colouring, (name) => { view.colouring = name; showFront(); }),
    element("label", {}, element("input", { type: "checkbox", checked: true, onchange }), " log axes"),
    element("button", { onclick: resetAxes }, "Reset zoom"), jump);
}

function filterControls() {
  const setFilter = (input, passes) => {
    passes ? view.filters.set(input, passes) : view.filters.delete(input);
    showFront();
  };
  const group = (grouping, name) => {
    const onchange = ({ target }) => setFilter(target, !target.checked && ((design) => groupings[grouping](design) !== name));
    return element("label", {}, element("input", { type: "checkbox", checked: true, onchange }), name);
  };
  const bound = (measure) => {
    const sign = measure.isGain ? -1 : 1;
    const oninput = ({ target }) =>
      setFilter(target, target.value !== "" && ((design) => sign * valueOf(measure, design) <= sign * target.valueAsNumber));
    return element("label", {}, measure.label + (sign < 0 ? " ≥" : " ≤"), element("input", { type: "number", step: "any", oninput }));
  };
  const fields = (title, controls) => element("fieldset", {}, element("legend", {}, title), controls);
  return element("div", {},
    Object.keys(groupings).filter((grouping) => groupsOf(grouping).length > 1)
      .map((grouping) => fields(grouping, groupsOf(grouping).map((name) => group(grouping, name)))),
    fields("limits", measures.filter(({ key }) => !["interval_cycles", "weight_bits"].includes(key)).map(bound)));
}

// The list, and the open designs.

const listColumns = [
  { label: "design", key: "design",
    show: (id, design) => element("button", { onclick: (event) => { choose(design, event.shiftKey); opened.scrollIntoView(); } }, id) },
  { label: "hardware", value: hardwareOf },
  { label: "precision", key: "precision" },
  ...measures.filter(({ key }) => key !== "weight_bits"),
  { label: "fidelity", key: "fidelity" },
  { label: "cycles", key: "source", show: tag },
  { label: "cliffs", value: (design) => design.cliffs || null },
  { label: "RTL", key: "confirmed", show: tag },
];

function showFront() {
  const shown = shownDesigns();
  chart.data.datasets = datasets();
  chart.update();
  count.textContent = `${number(shown.length)} of ${number(designs.length)} designs`;

  const { column, sign } = view.order;
  const key = (design) => valueOf(column, design) ?? "";
  shown.sort((first, second) => sign * ((key(first) > key(second)) - (key(first) < key(second))));
  const onHeading = (chosen) => { view.order = { column: chosen, sign: chosen === column ? -sign : 1 }; showFront(); };
  const scrolled = list.firstChild?.scrollTop ?? 0;
  list.replaceChildren(table(listColumns, shown, { isMarked: (design) => view.open.includes(design), onHeading }));
  list.firstChild.classList.add("tall", "dense");
  if (scrolled > 0) list.firstChild.scrollTop = scrolled;
}

/** The folder of this page. It is empty if the page is served over HTTP or its path is not UTF-8, which makes commands relative. */
function resultsFolder() {
  try {
    return location.protocol === "file:" ? decodeURIComponent(new URL(".", location).pathname) : "";
  } catch {
    return "";
  }
}

function emitLine(design) {
  if (!design.emit_to) return remark(`${design.design} cannot be emitted; \`dse emit\` says why.`);
  const path = `${resultsFolder()}designs/${design.design}.yaml`;
  const quoted = /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  return element("div.row", {}, element("code", {}, `dse emit ${quoted} --to ${design.emit_to} --out ${design.design}`));
}

function showOpen() {
  const named = location.hash.slice(1).split(",").map((id) => byId.get(id)).filter(Boolean).slice(0, 2);
  view.open = named.length > 0 ? named : [byId.get(data.highlights.recommended ?? data.highlights.fastest)];
  const [first, second] = view.open;
  const others = designs.filter((design) => design !== first).map((design) => design.design);
  const introduction = (design) => [
    element("p", {}, element("b", {}, [design.design, ...rolesOf(design)].join(", ")), `: ${summaryOf(design)} `, design.confirmed && tag(design.confirmed)),
    ...(design.faults ?? []).map((fault) => element("p.fault", {}, fault)),
    ...(design.extrapolations ? [remark(`Outside what its costs were fitted to: ${design.extrapolations}.`)] : []),
    emitLine(design),
  ];
  jump.textContent = `↓ ${view.open.map((design) => design.design).join(" and ")}`;
  opened.replaceChildren(
    element("h2", {}, second ? `${first.design} and ${second.design}` : `Design ${first.design}`),
    element("div.row", {}, menu("Compare with", ["none", ...others], second?.design,
      (id) => (location.hash = byId.has(id) ? `${first.design},${id}` : first.design))),
    ...view.open.flatMap(introduction),
    figuresTable(view.open),
    first.has_verilog ? remark("Against a vendor tool, take LUTs and FFs as good to about a factor of two.") : "",
    ...view.open.flatMap((design) => insideOf(design, view.open)));
  showFront();
}

/** The URL names the open designs, so that links and the browser's back button work. */
function choose(design, isSecond) {
  const [first] = view.open;
  location.hash = isSecond && design !== first ? `${first.design},${design.design}` : design.design;
}

// JSON has no number for a count past 1e308.
const space = data.designs_in_space === null ? "over 1e+308"
  : data.designs_in_space < 1e9 ? number(data.designs_in_space) : data.designs_in_space.toExponential(1);
heading(`${data.title} on ${data.board.name}`, remark(
  `${number(designs.length)} of ${space} designs are on the Pareto front. No vendor tool or board has checked any.`),
  ...data.warnings.map((warning) => element("p.fault", {}, `Warning: ${warning}`)),
  ...data.notes.map((note) => remark(`Note: ${note}`)));
const plotArea = element("div", {}, plotControls());
const [opened, count, list] = [element("section", { id: "opened" }), element("h2", { id: "count" }), element("div", { id: "list" })];
main.append(element("div.front", {}, plotArea, filterControls()), opened, count, list);
const chart = addPlot(plotArea);
plotArea.append(remark("Click a design to open it below, and shift-click another to compare. Where designs overlap, click again for the next. Scroll to zoom, and drag to pan. ",
  "The line joins the best on these two axes; the others are better on some other axis."));
listenToPointer(chart.canvas);
showOpen();
window.onhashchange = showOpen;
