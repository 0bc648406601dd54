// The X3D scene that io/web/x3d/scene.py makes, and the browser that shows it.

/** The X3D nodes that show one node of the world, by their DEF names. */
interface Showing {
  transform: string;
  /** The grouping node that its children are in. */
  holder: string;
  switch?: string;
  /** Scales its shape alone. */
  stretch?: string;
  light?: string;
  materials: ({ name: string; emission: Vec3 } & Omit<Look, "power">)[];
}

/** A field that the runtime listens to, what that is for, and the sensor's name in the world. */
type Wire = { node: string; field: string; use: string; name: string };

/** What scene.py says of the X3D scene that shows the world. */
interface Staging {
  /** Where the visitor's eye begins. */
  home: Standing;
  navigation: "WALK" | "EXAMINE";
  /** For each node, and then the avatar. */
  showings: Showing[];
  /** Each sound's name, and its AudioClip. */
  sounds: [string, string][];
  wires: Wire[];
}

// biome-ignore lint/suspicious/noExplicitAny: the fields depend on the X3D node's type
type X3DNode = Record<string, any>;
type X3DTypes = Record<
  "SFVec3f" | "SFColor" | "SFRotation" | "MFNode" | "MFString",
  new (
    ...parts: unknown[]
  ) => unknown
>;

/** What an X3D browser gives the runtime in a Script node. */
interface Host {
  types: X3DTypes;
  /** The node with this DEF name. */
  find(name: string): X3DNode;
  /** Shows the message and the variables that are marked as shown. */
  say(message: string, values: string[]): void;
}
