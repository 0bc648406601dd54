// Starts and stops the scene's AudioClips as the engine's sounds start and stop.

/** @import { RunView } from "../../view.js" */

export class Sounds {
  /** @param {Program} program @param {Staging} staging @param {Host} host */
  constructor({ actions }, { sounds }, { find }) {
    /** @type {{ action: number, clip: X3DNode, run: string | null, phase: Phase }[]} */
    this.sounds = sounds.map(([name, clip]) => ({
      action: actions.findIndex((action) => action.name === name),
      clip: find(clip),
      run: null,
      phase: "idle",
    }));
  }

  /** @param {RunView} view @param {number} time */
  update(view, time) {
    for (const sound of this.sounds) {
      const { run, phase } = view.progress(sound.action);
      if (run === sound.run && phase === sound.phase) continue;
      const { clip } = sound;
      const isFresh = run !== sound.run;
      const canPause = "pauseTime" in clip; // VRML97 cannot
      if (clip.isPaused) clip.resumeTime = time;
      // A finished sound rings out: the engine may not know how long it is.
      if (phase !== "running" && phase !== "finished") {
        clip[phase === "paused" && canPause ? "pauseTime" : "stopTime"] = time;
      } else if (isFresh || (!canPause && sound.phase === "paused")) {
        clip.stopTime = time;
        clip.startTime = time;
      }
      [sound.run, sound.phase] = [run, phase];
    }
  }
}
