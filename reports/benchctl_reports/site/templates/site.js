// Words asv's pages with what amending.py has put in index.json. asv's own files are unchanged.
"use strict";

window.jQuery?.(function ($) {
  const asv = $.asv;
  const own = () => asv.main_json.benchctl;
  const address = () => asv.parse_hash_string(location.hash);
  const element = (tag, text) => $(`<${tag}>`).text(text);

  // Runs go by their real commits.
  asv.get_commit_hash = (revision) => own().labels[revision];
  asv.get_revision = (name) =>
    Object.keys(own().labels).find(
      (at) => own().labels[at] === name || asv.main_json.revision_to_hash[at] === name,
    ) ?? null;

  // Every number has its unit, and an overhead reads as +30%.
  function written(value, unit, digits) {
    const round = (number, signDisplay) =>
      number.toLocaleString("en", { maximumSignificantDigits: digits, signDisplay });
    if (unit === "x baseline") {
      return round(Number((100 * (value - 1)).toFixed(6)), "exceptZero") + "%";
    }
    const scales = own().scales[unit];
    const [symbol, size] = scales.findLast(([, size]) => Math.abs(value) >= size) ?? scales[0];
    if (symbol === "%") {
      digits = value > 0.99 && value < 1 ? 6 : digits; // one loss in many must not read as 100%
      return round(value / size) + "%";
    }
    return value ? `${round(value / size)} ${symbol}`.trim() : "0";
  }
  asv.pretty_unit = (value, unit) => written(value, unit, 3);

  // asv starts its own units at zero. In the others, it would blow any noise up to the full height.
  function widen(axis, unit) {
    if (unit === "share") {
      const room = 0.2 * (axis.max - axis.min) || 0.01;
      Object.assign(axis, { min: Math.max(0, axis.min - room), max: axis.max + room });
    } else if (axis.min > 0) {
      const neutral = unit === "x baseline" ? 1 : 0;
      const [low, high] = [Math.min(axis.min, neutral), Math.max(axis.max, neutral)];
      const below = neutral ? 0.1 * (high - low) : 0;
      Object.assign(axis, { min: low - below, max: high + 0.3 * (high - low) });
    }
  }
  function dateOf(revision) {
    const date = asv.main_json.revision_to_date[revision];
    return date === undefined ? "" : new Date(date).toISOString().slice(0, 10);
  }

  // A graph's axes have units and dates, and say which way is better.
  const plot = $.plot;
  $.plot = Object.assign(function (place, lines, options) {
    const { location: [name], params } = address();
    const { xaxis, yaxis } = options;
    if ($(place).is("#main-graph") && own().graphs[name]) {
      const { unit } = asv.main_json.benchmarks[name];
      // Against a reference point, asv's axis has ratios, and no label.
      if (!yaxis.transform || yaxis.axisLabel) {
        if (!params["y-axis-scale"]) widen(yaxis, unit);
        yaxis.axisLabel = own().graphs[name].axis;
        yaxis.tickFormatter = (value) => written(value, unit, 6);
      }
      if (xaxis.axisLabel === "commits") {
        const ticks = Math.floor($(place).width() / 150);
        Object.assign(xaxis, { axisLabel: "runs", ticks, minTickSize: 1, tickFormatter: dateOf });
      }
    }
    return plot(place, lines, options);
  }, plot);

  // The changes of the lines that an address shows, and whether it marks each.
  function changesAt({ location: [name], params }) {
    const marked = (params.commits ?? []).map(asv.get_revision);
    return own()
      .changes.filter(({ benchmark }) => benchmark === name)
      .filter(({ selection }) =>
        Object.entries(selection).every(([key, value]) => params[key]?.includes(value) ?? true),
      )
      .map((change) => ({ ...change, marked: marked.includes(String(change.revision)) }));
  }
  const figures = (change) =>
    element("span", `${change.figures} `)
      .addClass("figures")
      .append(element("b", change.word).addClass(`word ${change.tone}`));

  // Above a graph: its title, and its steps with the way to their runs.
  const steps = $('<div id="steps" class="own">');
  $("#graph").before(steps).parent().attr("id", "graph-column").prependTo("#graph-display");
  function tellSteps() {
    const graph = own().graphs[address().location[0]];
    if (!graph) return;
    const list = $('<ul class="changes">');
    for (const change of changesAt(address())) {
      const run = element("span", `${change.when}: `).append(
        element("a", "report").attr("href", change.page),
        ", ",
        element("a", "caveats").attr("href", `${change.page}#caveats`),
      );
      const told = element("span", `${change.name}: `).append(figures(change));
      $("<li>").append(told, run).toggleClass("marked", change.marked).appendTo(list);
    }
    steps.empty().append(element("h1", graph.title), list);
  }
  // asv sets a graph up before it plots it, whichever way the reader came.
  const graphPath = asv.graph_to_path;
  asv.graph_to_path = function (...given) {
    tellSteps();
    return graphPath(...given);
  };

  // asv makes the tables of its list and of its regressions sortable once they are filled.
  const sortable = $.fn.stupidtable;
  $.fn.stupidtable = Object.assign(function (...given) {
    const isList = this.find("td.change").length > 0;
    const machine = $("#summarylist-navigation .active").first().text();
    this.find('a[href*="commits="]').each(function () {
      const place = asv.parse_hash_string(this.hash);
      if (isList) place.params.machine ??= [machine];
      const change = changesAt(place).find(({ marked }) => marked);
      if (change && isList) {
        $(this).empty().append(figures(change)).parent().attr("class", "change");
      } else if (change) {
        $(this).text(change.name).closest("tr").children().eq(3).empty().append(figures(change));
      }
    });
    if (!isList) {
      this.find("th").eq(3).text("Change").removeAttr("data-sort");
      this.find("tr").each((_, row) => void $(row).children().slice(4).remove());
    }
    return sortable.apply(this, given);
  }, sortable);
});
