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

function outcome({ view }, trace, error = "") {
  view.version;
  const { world: poses, shown, message, variables } = view;
  return structuredClone({ trace, error, poses, shown, message, variables: [...variables], view: view.eye() });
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
