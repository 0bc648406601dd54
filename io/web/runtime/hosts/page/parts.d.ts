// What io/web/page.py puts into a page, and what the parts of the page hand each other.

/** The page's parts, unpacked, by name. */
type Files = Record<string, Uint8Array<ArrayBuffer>>;

/** Where the visitor begins, with z up. */
interface Entrance {
  home: { eye: Vec3; yaw: number; pitch: number };
  walks: boolean;
  /** The node that the visit opens from, if that is a camera. */
  camera: number | null;
  /** The vertical field of view, in degrees. */
  angle: number;
  /** To orbit about. */
  middle: Vec3;
  /** With nothing underfoot, the visitor walks at height 0. */
  needsFloor: boolean;
}

interface SoundEntry {
  name: string;
  file: string;
  action: number;
  node: number;
  volume: number;
  reach: number;
  loop: boolean;
  isFilm: boolean;
}

/** The file world.json. */
interface PageData {
  world: ProgramData;
  entrance: Entrance;
  /** Differs for each world that a kept visit of another would not fit. */
  fingerprint: string;
  /** Whether it is in a SCORM package. */
  isLesson: boolean;
  sounds: SoundEntry[];
  /** The file of each resource that is an image for the screen. */
  images: Record<number, string>;
  picture: Picture["settings"];
}

/** A visit that can be resumed. */
interface KeptVisit {
  snapshot: import("../../engine.js").Snapshot;
  /** The lines of its input file, or null if there was no room for them. */
  input: string | null;
}

/** io/web/picture.py's, with the names of the world's nodes by number. */
interface Picture {
  glb: Uint8Array<ArrayBuffer>;
  // biome-ignore lint/suspicious/noExplicitAny: only scenery/ knows the settings
  settings: Record<string, any>;
  files: Files;
  names: string[];
}

/** What the visitor asks for in one tick. Each number is from -1 to 1. */
interface Steering {
  /** Rightward and forward. */
  heading: number[];
  /** Left and up. */
  turning: number[];
  runs: boolean;
  jumps: boolean;
}

interface Navigator {
  /** Only Safari has it. */
  audioSession?: { type: string };
}
