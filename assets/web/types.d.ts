// The shapes that the chart scripts share. Only the type check reads this file.

/** Figures are open-ended dicts from Python, and the scripts also read private parts of Plotly's layout. */
type Loose = Record<string, any>;
type Trace = Loose;
type Figure = { data: Trace[]; layout: Loose };

/** The element that Plotly draws in. */
interface Plot extends HTMLDivElement, Figure {
  _fullLayout: Loose;
  _fullData: Trace[];
  on(event: string, handler: (event: any) => unknown): void;
}

/** Which of the visitor's states something was drawn from (ucl/dashboard/widgets/component.py). */
interface Origin {
  revision: number;
  move: number;
  drawnAt?: number;
}

interface TextData extends Origin {
  name: string;
  html: string;
}

/** What ucl/dashboard/widgets/sliders.py says of each. */
interface Slider {
  name: string;
  label: string;
  symbol: string;
  explanation: string;
  low: number;
  high: number;
  step: number;
  stops: number[];
  isLive: boolean;
}

/** What ucl/dashboard/state/moves.py reads. */
interface MovesMessage {
  number: number;
  moves: Record<string, [number, number]>;
  isDragging: boolean;
}

/** What ucl/dashboard/live/neighbour_table.py sends. */
interface NeighbourTable {
  neighbours: Int32Array;
  distances: Float32Array;
  rows: Int32Array;
  classes: Int32Array;
  nRows: number;
  nClasses: number;
  maxRounds: number;
  tolerance: number;
}

/** What ucl/dashboard/views/review_queue.py sends and reads. */
interface Look {
  title: string;
  picture: string;
  text: string;
}

interface ReviewItem extends Look {
  row: number;
  isRandom: boolean;
  reason: string;
  features: string;
  choice: number;
  confidence: number;
  /** −1 for a tie, and null without votes. */
  majority: number | null;
  options: { label: number; votes: number; isCandidate: boolean }[];
  neighbours: (Look & { label: number })[];
}

interface ReviewData {
  key: string;
  /** It changes with the filters and the method. */
  scope: string;
  classes: string[];
  items: ReviewItem[];
  previous: ReviewItem | null;
}

interface Decision {
  key: string;
  row: number;
  action: "settle" | "skip" | "undo";
  label?: number;
  isRandom?: boolean;
}

interface Point {
  x: number;
  y: number;
  label: number;
  /** A bit for each class. */
  candidates: number;
}

/** What ucl/dashboard/views/playground.py sends. */
interface BoardData {
  title: string;
  frames?: { words: string; beliefs: string; winners: string }[];
  error?: string;
}

interface PlaygroundData {
  code: string;
  boards: BoardData[];
  problem: string;
  names: string[];
  colours: string[];
  dark: Record<string, string>;
  mostPoints: number;
  nFrames: number;
}

type Sections = Record<string, string>;

/** What ucl/dashboard/widgets/chart.py sends. */
interface ChartData extends Origin {
  name: string;
  sections: Sections;
  preview: string;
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
  | { kind: "lasso"; ids: number[] };

/** What Streamlit hands a component. */
interface Component {
  /** Its `kind` says what else it holds. */
  data: any;
  parentElement: HTMLElement;
  setTriggerValue(name: "event", event: object): void;
}

/** What a player plays: frames from 0 to `last`. */
interface Rounds {
  last: number;
  isEven?: boolean;
  show(position: number): void;
  describe(frame: number): string;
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
  shown?: ChartData;
  look?: string;
  canvas?: HTMLCanvasElement;
  player?: { root: HTMLElement; load(rounds: Rounds): void; stop(): void };
  stopPlaying?(): void;
  track?: HTMLDivElement;
  /** The traces that are painted in place of the figure's while a slider is ahead of it, and the values behind them. */
  previewed?: Trace[];
  previewedFor?: string;
  /** The traces of a figure that came during a drag, and that Plotly has not been given. */
  sketched?: Trace[];
  timer?: number;
  /** For a map of pies that is being played or previewed: each candidate's share. */
  shares?: ArrayLike<number>;
}

declare const Plotly: {
  react(plot: Plot, data: Trace[], layout: Loose, config: Loose): Promise<unknown>;
  relayout(plot: Plot, layout: Loose): Promise<unknown>;
  restyle(plot: Plot, style: Loose, traces?: number[]): Promise<unknown>;
  update(plot: Plot, style: Loose, layout: Loose): Promise<unknown>;
  purge(plot: Plot): void;
  downloadImage(figure: Figure, options: Loose): Promise<unknown>;
  Fx: { hover(plot: Plot, points: Loose[]): void };
};
