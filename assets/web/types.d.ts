// The shapes that the chart scripts share. Only the type check reads this file.

/** Figures are open-ended dicts from Python. */
type Loose = Record<string, any>;
type Trace = Loose;
type Figure = { data: Trace[]; layout: Loose; rows?: Rows };

/** The element that Plotly draws in. */
interface Plot extends HTMLDivElement, Figure {
  _fullData: Trace[];
  on(event: string, handler: (event: any) => unknown): void;
}

/** What ucl/dashboard/channel/actions.py applies. */
type Action =
  | { kind: "set"; values: Record<string, number | string>; isDragging: boolean }
  | { kind: "event"; panel: string; target: string; event?: ChartEvent }
  | { kind: "request" }
  | Decision;

/** What ucl/dashboard/channel/connection.py sends. */
interface Report {
  confirmed: [sender: string, number: number];
  /** Those of the confirmed actions that were not applied, each with the reason. */
  refusals: [number: number, reason: string][];
  values: Record<string, number>;
  page: string;
  /** Empty during a drag. */
  query: string;
  outdatedArrangement: number;
  /** For each panel of the page, the choices that have changed since it was drawn. */
  outdated: Record<string, string[]>;
  panels: Record<string, PanelContent>;
}

interface PanelContent {
  html: string | null;
  widgets: Record<string, Record<string, string | null>>;
  reads: string[] | null;
  isUnfinished: boolean;
  /** Its settings, for a slide. */
  caption: string;
  /** The name of the visitor's own file, if it shows that. */
  upload: string;
}

/** What ucl/panels/standalone.py puts into a page. */
interface Prepared {
  texts: string[];
  files: Record<string, string>;
  states: PreparedState[];
  controls: PreparedControl[];
  /** The choice that tells the page's parts apart. */
  partName: string;
  /** Only a lesson has this and the next two. */
  slug: string;
  answer: number;
  /** HTML, by whether the prediction was right: "true", "false" or "null". */
  verdicts: Record<string, string>;
}

/** Its numbers are places in `texts`. */
interface PreparedState {
  panels: Record<string, { html: number; widgets: Record<string, Record<string, number>>; caption: string }>;
  part: number;
  values: Loose;
  /** The names of the controls that act in it. */
  offered: string[];
}

/** A student's answer to a lesson's question. `guess` is the number of her option. */
interface Attempt {
  slug: string;
  guess: number | null;
  isRight: boolean | null;
}

interface PreparedControl {
  name: string;
  kind: "slider" | "switch" | "menu" | "radios";
  options: unknown[];
  slider?: Slider;
  label: string;
  titles?: string[];
}

interface Panel {
  name: string;
  root: HTMLElement;
  reads: string[];
  widgets: Map<string, Widget>;
  sections: Record<string, Sections>;
  /** The files that were asked for while it was outdated. */
  downloads: { file: string; button: HTMLButtonElement }[];
  /** Ends its time as a panel that follows the hand. */
  timer?: number;
  onDraw(): void;
}

/** A part of a panel that a script draws, such as a chart. */
interface Widget {
  root: HTMLElement;
  show(sections: Sections): void;
  /** Told the choices that are ahead of its data, it returns whether it follows them all by itself. */
  follow(reasons: string[]): boolean;
  remove?(): void;
  chart?: Chart;
}

/** What ucl/panels/presenting.py says of each. */
interface Slider {
  name: string;
  label: string;
  symbol: string;
  explanation: string;
  low: number;
  high: number;
  step: number;
  stops: number[];
  hasCurve?: boolean;
  first: number;
  unset: number;
}

/** What ucl/panels/previews.py sends. */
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

/** What ucl/panels/own_data/review_queue.py sends. */
interface Look {
  title: string;
  picture: string;
  text: string;
}

interface ReviewItem extends Look {
  row: number;
  isRandom: boolean;
  /** The class that it is stored as checked as, if any. */
  was: string | null;
  reason: string;
  features: string;
  /** Who voted for which class, if the file says. */
  voters: string;
  choice: number;
  /** The confidence in the choice, as words. */
  sureness: string;
  options: { label: number; votes: number; isCandidate: boolean }[];
  neighbours: (Look & { label: number })[];
}

/** What ucl/panels/own_data/review_queue.py sends. Until there is a fit, it leaves out the optional parts. */
interface ReviewData {
  key: string;
  classes: string[];
  keys: string[];
  spareKeys: string[];
  latest: [row: number, name: string][];
  /** It changes with the method and its settings. */
  model?: string;
  /** It changes with the search, the class and the lasso. */
  filters?: string;
  items?: ReviewItem[];
  previous?: ReviewItem | null;
  reopened?: ReviewItem | null;
}

interface ListedCheck {
  row: number;
  title: string;
  /** The class as it is stored, and as the data spells it now. */
  name: string;
  shown: string;
  isRandom: boolean;
  isInData: boolean;
}

interface CheckListData {
  key: string;
  classes: string[];
  checks: ListedCheck[];
}

interface Decision {
  kind: "decision";
  key: string;
  row: number;
  title: string;
  /** "reopen" is an undo that also brings the item to the front of the queue. */
  verb: "settle" | "skip" | "undo" | "reopen";
  /** The class that the visitor saw the row checked as. The server refuses to replace any other. */
  was: string | null;
  /** The class's. */
  name?: string;
  isRandom: boolean;
}

interface Point {
  x: number;
  y: number;
  label: number;
  /** A bit for each class. */
  candidates: number;
}

/** What ucl/panels/playground.py sends. */
interface BoardData {
  title: string;
  frames?: { words: string; beliefs: string; winners: string }[];
  error?: string;
}

interface PlaygroundData {
  code: string;
  boards: BoardData[];
  problem: string;
  /** The place that is being classified. */
  point: [number, number] | null;
  names: string[];
  colours: string[];
  dark: Record<string, string>;
  mostPoints: number;
  nFrames: number;
  canPaint: boolean;
}

type Sections = Record<string, string>;

/** What ucl/panels/markup.py says of a chart beside its figure. */
interface AboutChart {
  dark: Record<string, string>;
  /** In pixels, or as a length of CSS. */
  height?: number | string;
  isMap?: boolean;
  isSmall?: boolean;
  /** What the chart is of, for its saved pictures. */
  caption?: string;
  label?: string;
  /** The name of the file that the CSV button saves; if empty, it saves the points. */
  csv?: string;
}

/** What ucl/panels/picks.py reads. */
type ChartEvent =
  | { kind: "sample" | "class" | "prototype" | "cell" | "value"; id: number; x: number; y: number }
  | { kind: "lasso"; ids: number[] };

/** What Streamlit hands a component. */
interface Component {
  /** Its `kind` says what else it holds. */
  data: any;
  parentElement: HTMLElement;
  setTriggerValue(name: "rerun", value: number): void;
}

/** What a player plays: frames from 0 to `last`. */
interface Rounds {
  last: number;
  isEven?: boolean;
  show(position: number): void;
  describe(frame: number): string;
}

interface Chart {
  name: string;
  root: HTMLDivElement;
  plot: Plot;
  sections: Sections;
  about: AboutChart;
  /** The choices that are ahead of its figure. */
  reasons: string[];
  send(event: ChartEvent): void;
  /** Draws wait their turn on this. */
  queue: Promise<void>;
  config?: Loose;
  /** The figure that Plotly has drawn, and the theme and size that it was drawn in. */
  shown?: Sections;
  look?: string;
  canvas: HTMLCanvasElement;
  legend: HTMLElement;
  rows?: Rows;
  memory: Loose;
  player?: { root: HTMLElement; load(rounds: Rounds, position: number): void; mark(position: number): void; stop(): void };
  lastRound?: number;
  /** Fingerprints of the candidates and of the last frame that its player has. */
  run?: { candidates: string; end: string };
  cursor?: HTMLElement;
  track?: HTMLDivElement;
  /** The traces that are painted in place of the figure's while a slider is ahead of it, and the values behind them. */
  previewed?: Trace[];
  previewedFor?: string;
  /** The traces of a figure that came during a drag, and that Plotly has not been given. */
  sketched?: Trace[];
  sketchedFrom?: Sections;
  timer?: number;
}

declare const Plotly: {
  react(plot: Plot, data: Trace[], layout: Loose, config: Loose): Promise<unknown>;
  Icons: Loose;
  restyle(plot: Plot, style: Loose, traces?: number[]): Promise<unknown>;
  update(plot: Plot, style: Loose, layout: Loose): Promise<unknown>;
  purge(plot: Plot): void;
  downloadImage(figure: Figure, options: Loose): Promise<unknown>;
  Fx: { hover(plot: Plot, points: Loose[]): void };
};

/** The places of all of a map's rows. */
interface Rows {
  x: ArrayLike<number>;
  y: ArrayLike<number>;
}

/** What maps are painted with: a canvas's pen, or the one in svg.js. */
interface Pen extends Pick<CanvasRenderingContext2D, "fillStyle" | "strokeStyle" | "lineWidth" | "globalAlpha" | "font"> {
  beginPath(): void;
  closePath(): void;
  moveTo(x: number, y: number): void;
  lineTo(x: number, y: number): void;
  arc(x: number, y: number, radius: number, start: number, end: number): void;
  fill(): void;
  stroke(): void;
  fillRect(x: number, y: number, width: number, height: number): void;
  fillText(text: string, x: number, y: number): void;
  measureText(text: string): TextMetrics;
  drawImage(source: CanvasImageSource, ...box: number[]): void;
}

type TilePainter = (pen: Pen, tile: number, left: number, top: number, size: number) => void;

/** A map as it is to be painted. */
interface Scene {
  traces: Trace[];
  layout: Loose;
  rows: Rows;
  width: number;
  height: number;
  ranges: number[][];
  /** The painter keeps here what is slow to work out again. */
  memory: Loose;
  /** Called when a picture that was missing has arrived. */
  repaint(): void;
  isMoving?: boolean;
  tilePainter?(): TilePainter | undefined;
}

/** How a scene's places become pixels, and how much detail there is time for. */
interface Projection extends Pick<Scene, "width" | "height" | "ranges"> {
  place(x: number, y: number): number[];
  isInView(x: number, y: number): boolean;
  scale: number;
  /** Of the rows in view. */
  count: number;
  isCrowded: boolean;
  stride: number;
}

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** A text or a picture that belongs to a place on a map. */
interface Callout {
  x: number;
  y: number;
  colour: string;
  /** Its height in pixels. */
  size: number;
  text?: string;
  font?: string;
  picture?: string;
}
