// Starts and stops the scene's AudioClips as the engine's sounds start and stop.

/** @import { Player } from "../../actions/player.js" */

export class Sounds {
  /** @param {Staging} staging @param {Host} host */
  constructor({ sounds }, { find }) {
    /** @type {{ name: string, clip: X3DNode, run?: object, state: string }[]} */
    this.sounds = sounds.map(([name, clip]) => ({ name, clip: find(clip), state: "idle" }));
  }

  /** @param {Player} player @param {number} time */
  update(player, time) {
    for (const sound of this.sounds) {
      const { run, state = "idle" } = player.named.get(sound.name) ?? {};
      if (run === sound.run && state === sound.state) continue;
      const { clip } = sound;
      const isFresh = run !== sound.run;
      const canPause = "pauseTime" in clip; // VRML97 cannot
      if (clip.isPaused) clip.resumeTime = time;
      // A finished sound rings out: the engine may not know how long it is.
      if (state !== "running" && state !== "finished") {
        clip[state === "paused" && canPause ? "pauseTime" : "stopTime"] = time;
      } else if (isFresh || (!canPause && sound.state === "paused")) {
        clip.stopTime = time;
        clip.startTime = time;
      }
      [sound.run, sound.state] = [run, state];
    }
  }
}
