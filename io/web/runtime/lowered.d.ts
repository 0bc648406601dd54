// Written by tools/program_types.py. What io/web/program.py makes of a lowered program.
// biome-ignore-all format: it is generated

type Term<Kind extends keyof Kinds = keyof Kinds> = Kinds[Kind];

interface Kinds {
  ActionIs: { kind: "ActionIs"; state: Phase; target: Reference };
  ActionTime: { kind: "ActionTime"; timing: Timing; target: Reference };
  And: { kind: "And"; left: Trigger; right: Trigger };
  AndNot: { kind: "AndNot"; left: Trigger; right: Trigger };
  Animate: { kind: "Animate"; formulas: ReadonlyArray<Term<"Formula">>; node: number; clip: number; speed: number; limit: number | null; repeat: Repeat; blend: number };
  Answer: { kind: "Answer"; message: ReadonlyArray<Expression>; signal: string };
  Applied: { kind: "Applied"; function: Calculation; value: Expression };
  AsClock: { kind: "AsClock"; value: Expression };
  Ask: { kind: "Ask"; formulas: ReadonlyArray<Term<"Formula">>; message: ReadonlyArray<Expression>; answers: ReadonlyArray<Term<"Answer">> };
  AskText: { kind: "AskText"; formulas: ReadonlyArray<Term<"Formula">>; message: ReadonlyArray<Expression>; target: Reference };
  Attach: { kind: "Attach"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number; at: ReadonlyArray<number> | null; seconds: number; law: Law; cycles: number };
  Carry: { kind: "Carry"; formulas: ReadonlyArray<Term<"Formula">>; node: number; text: string; image: number };
  Carrying: { kind: "Carrying"; node: number };
  Change: { kind: "Change"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; quality: Quality; amount: number };
  Chase: { kind: "Chase"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number; pace: number; gap: number; limit: number | null };
  Clock: { kind: "Clock" };
  CollisionSensor: { kind: "CollisionSensor"; formulas: ReadonlyArray<Term<"Formula">> };
  Condition: { kind: "Condition"; value: Expression };
  Control: { kind: "Control"; verb: Verb; action: Term<"Use"> | Action };
  Delete: { kind: "Delete"; formulas: ReadonlyArray<Term<"Formula">>; node: number; alone: boolean };
  Detach: { kind: "Detach"; formulas: ReadonlyArray<Term<"Formula">>; node: number };
  DetectCollision: { kind: "DetectCollision"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number; limit: number | null; paused: boolean; timeStep: number };
  DetectProximity: { kind: "DetectProximity"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number; radius: number; limit: number | null; paused: boolean; timeStep: number };
  Distance: { kind: "Distance"; node: number; other: number };
  DragSensor: { kind: "DragSensor"; formulas: ReadonlyArray<Term<"Formula">>; within: number | null; highlight: boolean; target: Reference; test: Expression | null };
  Dress: { kind: "Dress"; formulas: ReadonlyArray<Term<"Formula">>; node: number; material: string; replaced: string };
  Drop: { kind: "Drop"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number };
  ExclusiveOr: { kind: "ExclusiveOr"; left: Trigger; right: Trigger };
  ExtremeOf: { kind: "ExtremeOf"; extreme: Extreme; left: Expression; right: Expression };
  Face: { kind: "Face"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number; turning: number | null; limit: number | null };
  FirstTimes: { kind: "FirstTimes"; left: Trigger; count: number };
  Follow: { kind: "Follow"; formulas: ReadonlyArray<Term<"Formula">>; node: number; repeat: Repeat; offset: number; speed: number; pivot: ReadonlyArray<number>; inverse: boolean; file: number; up: UpAxis };
  FollowCurve: { kind: "FollowCurve"; formulas: ReadonlyArray<Term<"Formula">>; node: number; repeat: Repeat; offset: number; speed: number; pivot: ReadonlyArray<number>; inverse: boolean; other: number; seconds: number };
  FollowLine: { kind: "FollowLine"; formulas: ReadonlyArray<Term<"Formula">>; node: number; repeat: Repeat; offset: number; speed: number; pivot: ReadonlyArray<number>; inverse: boolean; start: ReadonlyArray<number>; end: ReadonlyArray<number>; seconds: number };
  Formula: { kind: "Formula"; standsFor: string; part: number; value: Expression; negated: boolean };
  Gap: { kind: "Gap"; target: Reference };
  Goal: { kind: "Goal"; value: Expression };
  HasColor: { kind: "HasColor"; node: number; color: ReadonlyArray<number> };
  HasShape: { kind: "HasShape"; node: number; figure: Figure };
  Held: { kind: "Held"; key: string };
  Hide: { kind: "Hide"; formulas: ReadonlyArray<Term<"Formula">>; node: number };
  HideOnScreen: { kind: "HideOnScreen"; formulas: ReadonlyArray<Term<"Formula">>; target: Reference };
  Hint: { kind: "Hint"; formulas: ReadonlyArray<Term<"Formula">>; target: Reference; seconds: number };
  Insert: { kind: "Insert"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number; child: number; holder: number };
  Intime: { kind: "Intime"; left: Trigger; right: Trigger; seconds: number };
  Kept: { kind: "Kept"; target: Reference };
  Launch: { kind: "Launch"; formulas: ReadonlyArray<Term<"Formula">>; node: number; velocity: ReadonlyArray<number>; acceleration: ReadonlyArray<number>; local: boolean; limit: number | null };
  MeasureOf: { kind: "MeasureOf"; measure: Measure; node: number };
  Move: { kind: "Move"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; by: ReadonlyArray<number>; local: boolean };
  MoveTo: { kind: "MoveTo"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; other: number };
  Named: { kind: "Named"; target: Reference; quoted: boolean };
  Negative: { kind: "Negative"; value: Expression };
  NodeIs: { kind: "NodeIs"; trait: Trait; node: number };
  Not: { kind: "Not"; value: Expression };
  NotIntime: { kind: "NotIntime"; left: Trigger; right: Trigger; seconds: number };
  Number: { kind: "Number"; number: number };
  OnScreen: { kind: "OnScreen"; target: Reference };
  Operation: { kind: "Operation"; left: Expression; operator: Operator; right: Expression };
  Or: { kind: "Or"; left: Trigger; right: Trigger };
  PageSettings: { kind: "PageSettings"; resumable: boolean; origins: string };
  Paint: { kind: "Paint"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; color: ReadonlyArray<number> };
  Parallel: { kind: "Parallel"; formulas: ReadonlyArray<Term<"Formula">> };
  Pick: { kind: "Pick"; formulas: ReadonlyArray<Term<"Formula">>; target: Reference; low: number; high: number };
  PickAction: { kind: "PickAction"; formulas: ReadonlyArray<Term<"Formula">> };
  PickValue: { kind: "PickValue"; formulas: ReadonlyArray<Term<"Formula">>; target: Reference; choices: ReadonlyArray<Expression> };
  ProximitySensor: { kind: "ProximitySensor"; formulas: ReadonlyArray<Term<"Formula">>; size: ReadonlyArray<number>; center: ReadonlyArray<number> };
  Push: { kind: "Push"; formulas: ReadonlyArray<Term<"Formula">>; node: number; impulse: ReadonlyArray<number>; local: boolean };
  Quote: { kind: "Quote"; text: string };
  Receiver: { kind: "Receiver"; url: string; node: number };
  Related: { kind: "Related"; node: number; relation: Relation; other: number };
  ReportScore: { kind: "ReportScore"; formulas: ReadonlyArray<Term<"Formula">>; value: Expression; total: number; test: Expression | null };
  Resize: { kind: "Resize"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; factors: ReadonlyArray<number> };
  Restart: { kind: "Restart"; formulas: ReadonlyArray<Term<"Formula">>; keep: ReadonlyArray<Term<"Kept">> };
  Rotate: { kind: "Rotate"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; axis: ReadonlyArray<number>; angle: number; about: ReadonlyArray<number> | null; local: boolean };
  Rule: { kind: "Rule"; trigger: Trigger; test: Expression | null; then: ReadonlyArray<Term<"Control">>; otherwise: ReadonlyArray<Term<"Control">>; each: string };
  Say: { kind: "Say"; formulas: ReadonlyArray<Term<"Formula">>; message: ReadonlyArray<Expression>; limit: number | null };
  Scale: { kind: "Scale"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; factors: ReadonlyArray<number> };
  ScreenButton: { kind: "ScreenButton"; message: ReadonlyArray<Expression>; image: number; place: ScreenPlace; hidden: boolean };
  ScreenCard: { kind: "ScreenCard"; title: ReadonlyArray<Expression>; message: ReadonlyArray<Expression>; image: number; link: string; node: number; place: ScreenPlace; closable: boolean; hidden: boolean };
  ScreenSlider: { kind: "ScreenSlider"; message: ReadonlyArray<Expression>; target: Reference; low: number; high: number; step: number; place: ScreenPlace; hidden: boolean };
  ScreenTheme: { kind: "ScreenTheme"; heading: string; logo: number; ink: ReadonlyArray<number>; paper: ReadonlyArray<number>; accent: ReadonlyArray<number> };
  Send: { kind: "Send"; formulas: ReadonlyArray<Term<"Formula">>; signal: string };
  Seq: { kind: "Seq"; left: Trigger; right: Trigger };
  Serial: { kind: "Serial"; formulas: ReadonlyArray<Term<"Formula">> };
  Set: { kind: "Set"; formulas: ReadonlyArray<Term<"Formula">>; target: Reference; value: Expression };
  Show: { kind: "Show"; formulas: ReadonlyArray<Term<"Formula">>; node: number };
  ShowOnScreen: { kind: "ShowOnScreen"; formulas: ReadonlyArray<Term<"Formula">>; target: Reference };
  Slide: { kind: "Slide"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; joint: JointData };
  Sound: { kind: "Sound"; formulas: ReadonlyArray<Term<"Formula">>; file: number; volume: number; reach: number; loop: boolean };
  Spawn: { kind: "Spawn"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number; pool: number };
  Teleport: { kind: "Teleport"; formulas: ReadonlyArray<Term<"Formula">>; node: number; other: number };
  TextVariable: { kind: "TextVariable"; text: string; shown: boolean; message: ReadonlyArray<Expression>; saved: boolean };
  Throw: { kind: "Throw"; formulas: ReadonlyArray<Term<"Formula">>; node: number; pace: number };
  Timer: { kind: "Timer"; formulas: ReadonlyArray<Term<"Formula">>; limit: number | null };
  Times: { kind: "Times"; left: Trigger; count: number };
  TouchSensor: { kind: "TouchSensor"; formulas: ReadonlyArray<Term<"Formula">>; within: number | null; highlight: boolean };
  Use: { kind: "Use"; target: Reference };
  Variable: { kind: "Variable"; number: number; shown: boolean; message: ReadonlyArray<Expression>; full: number | null; saved: boolean };
  Video: { kind: "Video"; formulas: ReadonlyArray<Term<"Formula">>; file: number; volume: number; reach: number; loop: boolean };
  View: { kind: "View"; formulas: ReadonlyArray<Term<"Formula">>; node: number; seconds: number; law: Law; cycles: number; other: number; nearest: number; farthest: number; lowest: number; highest: number };
  VisibilitySensor: { kind: "VisibilitySensor"; formulas: ReadonlyArray<Term<"Formula">>; size: ReadonlyArray<number>; center: ReadonlyArray<number> };
  Wait: { kind: "Wait"; formulas: ReadonlyArray<Term<"Formula">>; seconds: number };
  Words: { kind: "Words"; text: string };
  Write: { kind: "Write"; formulas: ReadonlyArray<Term<"Formula">>; node: number; message: ReadonlyArray<Expression> };
}

type Action =
  | Term<"Animate">
  | Term<"Ask">
  | Term<"AskText">
  | Term<"Attach">
  | Term<"Carry">
  | Term<"Change">
  | Term<"Chase">
  | Term<"Delete">
  | Term<"Detach">
  | Term<"Dress">
  | Term<"Drop">
  | Term<"Face">
  | Term<"Follow">
  | Term<"FollowCurve">
  | Term<"FollowLine">
  | Term<"Hide">
  | Term<"HideOnScreen">
  | Term<"Hint">
  | Term<"Insert">
  | Term<"Launch">
  | Term<"Move">
  | Term<"MoveTo">
  | Term<"Paint">
  | Term<"Parallel">
  | Term<"Pick">
  | Term<"PickAction">
  | Term<"PickValue">
  | Term<"Push">
  | Term<"ReportScore">
  | Term<"Resize">
  | Term<"Restart">
  | Term<"Rotate">
  | Term<"Say">
  | Term<"Scale">
  | Term<"Send">
  | Term<"Serial">
  | Term<"Set">
  | Term<"Show">
  | Term<"ShowOnScreen">
  | Term<"Slide">
  | Term<"Spawn">
  | Term<"Teleport">
  | Term<"Throw">
  | Term<"Timer">
  | Term<"View">
  | Term<"Write">;

interface ActionEntry {
  readonly name: string;
  readonly term: Term;
  readonly order: number;
  readonly node: number;
  readonly lanes?: ReadonlyArray<ReadonlyArray<number>>;
  readonly marks: ReadonlyArray<Occurrence>;
}

interface Advice {
  readonly text: string;
  readonly node?: number;
}

interface AnimationPath {
  readonly times: ReadonlyArray<number>;
  readonly positions: ReadonlyArray<ReadonlyArray<number>>;
  readonly rotations: ReadonlyArray<ReadonlyArray<number>>;
}

interface BodyJoint {
  readonly kind: JointKind;
  readonly axis: ReadonlyArray<number>;
  readonly limits?: ReadonlyArray<number>;
  readonly motor?: Motor;
  readonly collide: boolean;
}

interface BodySettings {
  readonly mass?: number;
  readonly center: ReadonlyArray<number>;
  readonly friction: number;
  readonly bounce: number;
  readonly linearDamping: number;
  readonly angularDamping: number;
}

type Calculation =
  | "round"
  | "floor"
  | "abs"
  | "length";

interface Clues {
  readonly gists: ReadonlyArray<Gist>;
  readonly tests: ReadonlyArray<Expression>;
  readonly phases: ReadonlyArray<number>;
  readonly running: ReadonlyArray<number>;
  readonly rules: ReadonlyArray<number>;
  readonly nodes: ReadonlyArray<number>;
  readonly parts: ReadonlyArray<number>;
  readonly zones: ReadonlyArray<number>;
  readonly keys: ReadonlyArray<string>;
  readonly drawn: ReadonlyArray<number>;
}

interface Command {
  readonly verb: Verb;
  readonly name: string;
  readonly action?: number;
  readonly detector?: number;
}

interface ConditionEntry {
  readonly name: string;
  readonly value: Expression;
  readonly isAwaited: boolean;
  readonly isRestless: boolean;
}

interface CopyEntry {
  readonly nodes: ReadonlyArray<number>;
  readonly actions: ReadonlyArray<number>;
  readonly detectors: ReadonlyArray<number>;
  readonly variables: ReadonlyArray<number>;
  readonly conditions: ReadonlyArray<number>;
  readonly parts: ReadonlyArray<number>;
  readonly rules: ReadonlyArray<number>;
}

interface DetectorEntry {
  readonly name: string;
  readonly order: number;
  readonly first: number;
  readonly second: number;
  readonly onEnter: Occurrence;
  readonly onExit?: Occurrence;
  readonly whileClose?: Occurrence;
  readonly onDistance?: Occurrence;
  readonly distance: number;
  readonly duration?: number;
  readonly step: number;
  readonly paused: boolean;
  readonly isTimed: boolean;
}

type Expression =
  | Term<"ActionIs">
  | Term<"ActionTime">
  | Term<"Applied">
  | Term<"AsClock">
  | Term<"Carrying">
  | Term<"Clock">
  | Term<"Distance">
  | Term<"ExtremeOf">
  | Term<"Gap">
  | Term<"HasColor">
  | Term<"HasShape">
  | Term<"Held">
  | Term<"MeasureOf">
  | Term<"Named">
  | Term<"Negative">
  | Term<"NodeIs">
  | Term<"Not">
  | Term<"Number">
  | Term<"OnScreen">
  | Term<"Operation">
  | Term<"Quote">
  | Term<"Related">
  | Term<"Words">;

type Extreme =
  | "min"
  | "max";

type FieldKind =
  | "wind"
  | "radial";

type Figure =
  | "Box"
  | "Sphere"
  | "Cylinder"
  | "Cone"
  | "Capsule"
  | "Plane"
  | "Mesh";

interface Gist {
  readonly variable: number;
  readonly low?: number;
  readonly high?: number;
  readonly isCode: boolean;
  readonly words: ReadonlyArray<string>;
  readonly others: ReadonlyArray<number>;
}

interface HintTable {
  readonly goal: string;
  readonly clues: Clues;
  readonly advice: ReadonlyArray<Advice>;
  readonly answers: ReadonlyArray<readonly [string, number]>;
}

interface Inertia {
  readonly moments: ReadonlyArray<number>;
  readonly axes: ReadonlyArray<number>;
}

interface JointData {
  readonly direction: ReadonlyArray<number>;
  readonly inward: boolean;
}

type JointKind =
  | "fixed"
  | "ball"
  | "hinge"
  | "slider";

type Law =
  | "linear"
  | "smooth"
  | "accelerate"
  | "decelerate"
  | "harmonic";

type LightKind =
  | "point"
  | "spot"
  | "sun";

interface Look {
  readonly color: ReadonlyArray<number>;
  readonly glow: number;
  readonly opacity: number;
  readonly roughness: number;
  readonly metallic: number;
  readonly power: number;
}

type Measure =
  | "speed"
  | "altitude"
  | "width"
  | "height"
  | "depth"
  | "size";

interface Motor {
  readonly speed: number;
  readonly strength: number;
}

interface NodeData {
  readonly name: string;
  readonly position: ReadonlyArray<number>;
  readonly rotation: ReadonlyArray<number>;
  readonly scale: ReadonlyArray<number>;
  readonly base?: ReadonlyArray<number>;
  readonly jointed?: ReadonlyArray<number>;
  readonly fromJoint?: JointData;
  readonly toJoint?: JointData;
  readonly presence: Presence;
  readonly role: Role;
  readonly shape?: Shape;
  readonly surface?: number;
  readonly extent: ReadonlyArray<number>;
  readonly center: ReadonlyArray<number>;
  readonly isSolid: boolean;
  readonly isLens: boolean;
  readonly body?: BodySettings;
  readonly inertia?: Inertia;
  readonly bodyJoint?: BodyJoint;
  readonly joined?: readonly [number, number];
  readonly track?: TrackData;
}

interface Occurrence {
  readonly kind: string;
  readonly name: string;
  readonly detail: number;
}

type Operator =
  | "Or"
  | "And"
  | "="
  | "!="
  | "<"
  | "<="
  | ">"
  | ">="
  | "+"
  | "-"
  | "*"
  | "/"
  | "mod";

interface PartEntry {
  readonly name: string;
  readonly term: ScreenPart;
  readonly hidden: boolean;
  readonly copy?: number;
}

type Phase =
  | "idle"
  | "running"
  | "paused"
  | "reversing"
  | "finished"
  | "stopped"
  | "killed";

type Physics =
  | "plain"
  | "blender";

interface PointerEntry {
  readonly node: number;
  readonly reach?: number;
  readonly highlight: boolean;
  readonly isDrag: boolean;
  readonly action?: number;
  readonly test?: Expression;
}

type Presence =
  | "shown"
  | "hidden"
  | "spare";

interface ProgramData {
  readonly up: "y" | "z";
  readonly gravity: ReadonlyArray<number>;
  readonly physics: Physics;
  readonly frameRate: number;
  readonly nodes: ReadonlyArray<NodeData>;
  readonly parents: ReadonlyArray<number>;
  readonly avatar: number;
  readonly avatarBody: number;
  readonly looks: Readonly<Record<number, Look>>;
  readonly actions: ReadonlyArray<ActionEntry>;
  readonly detectors: ReadonlyArray<DetectorEntry>;
  readonly zones: ReadonlyArray<ZoneEntry>;
  readonly variables: ReadonlyArray<VariableEntry>;
  readonly conditions: ReadonlyArray<ConditionEntry>;
  readonly rules: Readonly<Record<number, RuleEntry>>;
  readonly resources: ReadonlyArray<ResourceData>;
  readonly pointerSensors: ReadonlyArray<readonly [string, PointerEntry]>;
  readonly parts: ReadonlyArray<PartEntry>;
  readonly questions: ReadonlyArray<number>;
  readonly theme: Term<"ScreenTheme">;
  readonly page: Term<"PageSettings">;
  readonly pools: Readonly<Record<number, ReadonlyArray<CopyEntry>>>;
  readonly originals: Readonly<Record<number, number>>;
  readonly isRandom: boolean;
  readonly probes: boolean;
  readonly listeners: ReadonlyArray<readonly [Occurrence, ReadonlyArray<number>]>;
  readonly keyRoutes: ReadonlyArray<readonly [string, string]>;
  readonly hints: ReadonlyArray<HintTable>;
}

type Quality =
  | "glow"
  | "opacity"
  | "roughness"
  | "metallic"
  | "power";

interface Reference {
  readonly name: string;
  readonly action?: number;
  readonly detector?: number;
  readonly variable?: number;
  readonly condition?: number;
  readonly part?: number;
}

type Relation =
  | "above"
  | "below"
  | "left of"
  | "right of"
  | "in front of"
  | "behind"
  | "inside"
  | "touching"
  | "approaching"
  | "receding from";

type Repeat =
  | "once"
  | "loop"
  | "swing";

interface ResourceData {
  readonly clip?: string;
  readonly seconds: number;
  readonly path?: AnimationPath;
  readonly poses: Readonly<Record<number, ReadonlyArray<ReadonlyArray<number>>>>;
}

type Role =
  | "both"
  | "ghost"
  | "collider";

interface RuleEntry {
  readonly number: number;
  readonly trigger: Trigger;
  readonly test?: Expression;
  readonly then: ReadonlyArray<Command>;
  readonly otherwise: ReadonlyArray<Command>;
  readonly copy?: number;
}

type ScreenPart =
  | Term<"ScreenButton">
  | Term<"ScreenCard">
  | Term<"ScreenSlider">;

type ScreenPlace =
  | "top left"
  | "top"
  | "top right"
  | "left"
  | "center"
  | "right"
  | "bottom left"
  | "bottom"
  | "bottom right";

type Shape =
  | { figure: "Box"; size: ReadonlyArray<number> }
  | { figure: "Sphere"; radius: number }
  | { figure: "Cylinder"; radius: number; height: number }
  | { figure: "Cone"; radius: number; height: number }
  | { figure: "Capsule"; radius: number; height: number }
  | { figure: "Plane"; width: number }
  | { figure: "Mesh"; convex: boolean }
  | { figure: "Curve"; points: ReadonlyArray<ReadonlyArray<number>> }
  | { figure: "Light"; kind: LightKind; power: number; angle: number }
  | { figure: "Camera"; angle: number; near: number; far: number }
  | { figure: "Start" }
  | { figure: "ForceField"; kind: FieldKind; strength: number; radius?: number; falloff: number }
  | { figure: "Emitter"; count: number; seconds: number; lifetime: number; speed: number; scatter: number; size: number }
  | { figure: "Model"; source: string; isFile: boolean; values: ReadonlyArray<readonly [string, number]> };

type Timing =
  | "elapsed"
  | "remaining";

interface TrackData {
  readonly firstFrame: number;
  readonly matrices: ReadonlyArray<ReadonlyArray<number>>;
}

type Trait =
  | "exists"
  | "shown"
  | "still"
  | "moving";

type Trigger =
  | Occurrence
  | Term<"And">
  | Term<"AndNot">
  | Term<"ExclusiveOr">
  | Term<"FirstTimes">
  | Term<"Intime">
  | Term<"NotIntime">
  | Term<"Or">
  | Term<"Seq">
  | Term<"Times">;

type UpAxis =
  | "y"
  | "z";

interface VariableEntry {
  readonly name: string;
  readonly start: number | string;
  readonly shown: boolean;
  readonly caption: ReadonlyArray<Expression>;
  readonly full?: number;
  readonly saved: boolean;
  readonly readers: ReadonlyArray<number>;
}

type Verb =
  | "play"
  | "forward"
  | "reverse"
  | "toggle"
  | "pause"
  | "stop"
  | "rewind"
  | "kill"
  | "test";

interface ZoneEntry {
  readonly name: string;
  readonly term: Term<"ProximitySensor"> | Term<"VisibilitySensor">;
  readonly order: number;
  readonly node: number;
}
