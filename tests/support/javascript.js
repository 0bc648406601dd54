// Answers javascript.py: one line of JSON for each.

import { createInterface } from "node:readline";
import rapier from "@dimforge/rapier3d-compat";
import { RUNNERS } from "../../io/web/runtime/actions/runs.js";
import { Engine } from "../../io/web/runtime/engine.js";
import { RunError, showNumber } from "../../io/web/runtime/events.js";
import { loadProgram } from "../../io/web/runtime/program.js";

await rapier.init();

const engines = [];

function open(program, trace = []) {
  engines.push(new Engine(program, { rapier, listener: (entry) => trace.push(entry) }));
  return engines.at(-1);
}

function run(engine, inputs, last) {
  while (engine.tick < last) engine.step(inputs[engine.tick + 1]);
}

function screenOf(view) {
  const { screen, program } = view;
  return {
    readouts: screen.readouts().map(Object.values),
    parts: screen.parts().map(({ name, title, text, value }) => [name, title, text, value]),
    question: screen.question() && Object.values(screen.question()).slice(1),
    things: screen.things().map(({ name, label, isChosen }) => [name, label, isChosen]),
    texts: Object.entries(view.texts).map(([node, text]) => [program.nodes[node].name, text]),
    worn: program.nodes.map((_, node) => ["Fabric", "Wood"].map((own) => view.material(node, own))),
    result: view.result && Object.values(view.result),
    orbit: view.orbit() && [view.orbit().nearest, view.orbit().highest],
  };
}

function outcome({ view }, trace, error = "") {
  view.version;
  const { world: poses, shown, message, variables } = view;
  return structuredClone({ trace, error, poses, shown, message, variables: [...variables], view: view.eye(), screen: screenOf(view) });
}

const TASKS = {
  runners: () => Object.keys(RUNNERS),
  showNumbers: ({ numbers }) => numbers.map(showNumber),
  surfaces: ({ program }) => program.surfaces.map(({ points, triangles }) => [[...points], [...triangles]]),

  play({ program, inputs, last }) {
    const trace = [];
    const engine = open(program, trace);
    try {
      run(engine, inputs, last);
      engine.finish();
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      return outcome(engine, trace, error.message);
    }
    return outcome(engine, trace);
  },

  /** How a run ends, and how it ends from each stop: in the same engine, and in a fresh one. */
  rewind({ program, inputs, last, stops }) {
    const trace = [];
    const engine = open(program, trace);
    const saved = stops.map((stop) => {
      run(engine, inputs, stop);
      return { snapshot: engine.snapshot(), before: [...trace] };
    });
    const end = (runner) => {
      run(runner, inputs, last);
      return { ...outcome(runner, trace), state: JSON.parse(runner.snapshot().state) };
    };
    const straight = end(engine);
    const again = saved.reverse().flatMap(({ snapshot, before }) =>
      [engine, open(program, trace)].map((runner) => {
        trace.splice(0, Infinity, ...before);
        runner.restore(runner === engine ? snapshot : JSON.parse(JSON.stringify(snapshot)));
        return end(runner);
      }),
    );
    return { straight, again };
  },

  /** The fraction for each ray in turn, after a grab at the start. */
  grip({ program, sensor, node, point, rays }) {
    const engine = open(program);
    engine.step();
    const grip = engine.grip(sensor, node, point, [1, 0, 0]);
    return rays.map((ray) => grip.follow(...ray));
  },

  /** Each of the `steering` is for one tick. Gives the walker's input and the eye for each. */
  walk({ program, steering, floor }) {
    const trace = [];
    const engine = open(program, trace);
    const walker = engine.walker(engine.view.entrance(), floor ?? -Infinity);
    const steps = steering.map(([heading, runs, jumps, left]) => {
      walker.look(left, 0);
      const stand = walker.nextInput(heading, runs, jumps);
      engine.step(stand ? [stand] : []);
      return { stand, eye: engine.view.position(program.avatar) };
    });
    return { steps, ...outcome(engine, trace) };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { task, data, surfaces, ...given } = JSON.parse(line);
  try {
    const program = data && loadProgram(data, Buffer.from(surfaces, "base64"));
    console.log(JSON.stringify({ result: TASKS[task]({ program, ...given }) }));
  } catch (error) {
    console.log(JSON.stringify({ thrown: error.stack }));
  }
  for (const engine of engines.splice(0)) engine.free();
}
