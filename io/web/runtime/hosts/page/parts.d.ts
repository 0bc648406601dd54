// What io/web/page.py puts into a page.

/** The page's parts, unpacked, by name. */
type Files = Record<string, Uint8Array<ArrayBuffer>>;

/** Where the visitor begins, with z up. */
interface Entrance {
  home: { eye: Vec3; yaw: number; pitch: number };
  walks: boolean;
  /** The vertical field of view, in degrees. */
  angle: number;
  /** To orbit about. */
  middle: Vec3;
  /** With nothing underfoot, the visitor walks at height 0. */
  needsFloor: boolean;
}

/** The file world.json. */
interface PageData {
  world: World;
  entrance: Entrance;
  /** Each sound's name, and its file. */
  sounds: [string, string][];
  picture: Picture["settings"];
}

/** io/web/picture.py's, with the names of the world's nodes by number. */
interface Picture {
  glb: Uint8Array<ArrayBuffer>;
  // biome-ignore lint/suspicious/noExplicitAny: only scenery/ knows the settings
  settings: Record<string, any>;
  files: Files;
  names: string[];
}
