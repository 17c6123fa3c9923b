// The shapes that the chart scripts share. Only the type check reads this file.

/** Figures are open-ended dicts from Python, and the scripts also read private parts of Plotly's layout. */
type Loose = Record<string, any>;
type Trace = Loose;
type Figure = { data: Trace[]; layout: Loose };

/** The element that Plotly draws in. */
interface Plot extends HTMLDivElement, Figure {
  _fullLayout: Loose;
  on(event: string, handler: (event: any) => unknown): void;
}

/** What ucl/dashboard/widgets/chart.py sends. */
interface ChartData {
  name: string;
  figure: string;
  dark: Record<string, string>;
  height: number;
  scale: number;
  label: string;
  /** What the CSV button saves; if empty, the points. */
  csv: string;
}

/** What ucl/dashboard/widgets/chart_events.py reads. */
type ChartEvent =
  | { kind: "sample" | "class" | "prototype" | "cell" | "value"; id: number; x: number; y: number }
  | { kind: "lasso"; ids: number[] }
  | { kind: "cut"; cut: number; value: number };

/** What Streamlit hands a component. */
interface Component {
  data: ChartData;
  parentElement: HTMLElement;
  setTriggerValue(name: "event", event: ChartEvent): void;
}

interface Chart {
  root: HTMLDivElement;
  plot: Plot;
  data: ChartData;
  send(event: ChartEvent): void;
  /** Draws wait their turn on this. */
  queue: Promise<void>;
  resizer: ResizeObserver;
  width: number;
  config?: Loose;
  /** The figure that is on screen, and the theme and size that it was drawn in. */
  drawn?: string;
  look?: string;
  canvas?: HTMLCanvasElement;
  player?: HTMLDivElement;
  stopPlaying?(): void;
  track?: HTMLDivElement;
  /** A partition map's rows, kept while a cut is dragged, and the figure that they came from. */
  points?: Loose[];
  pointsOf?: string;
}

declare const Plotly: {
  react(plot: Plot, data: Trace[], layout: Loose, config: Loose): Promise<unknown>;
  relayout(plot: Plot, layout: Loose): Promise<unknown>;
  restyle(plot: Plot, style: Loose, traces: number[]): Promise<unknown>;
  update(plot: Plot, style: Loose, layout: Loose): Promise<unknown>;
  purge(plot: Plot): void;
  downloadImage(figure: Figure, options: Loose): Promise<unknown>;
  Fx: { hover(plot: Plot, points: Loose[]): void };
};
