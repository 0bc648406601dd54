// Plays a run's sounds. The engine keeps their time; this only makes the noise agree with it.

import { TICKS_PER_SECOND } from "../../events.js";
import * as m from "../../space/matrices.js";
import * as v from "../../space/vectors.js";

/** @import { RunView } from "../../view.js" */

const WIDEST_PAN = 0.8; // one ear alone is unpleasant

class Voice {
  /** @type {AudioBufferSourceNode | undefined} */ #source;
  /** @type {unknown} */ #run;
  #gain;
  #panner;

  /** @param {SoundEntry} entry @param {AudioBuffer} buffer @param {AudioNode} output */
  constructor(entry, buffer, output) {
    this.entry = entry;
    this.buffer = buffer;
    // As in Play, a sound that comes from a place has one channel.
    this.#gain = new GainNode(output.context, { channelCount: 1, channelCountMode: "explicit" });
    this.#panner = new StereoPannerNode(output.context);
    this.#gain.connect(this.#panner).connect(output);
  }

  /** @param {RunView} view @param {Matrix} ear @param {boolean} maySound */
  update(view, ear, maySound) {
    const { phase, run, elapsed, backward } = view.progress(this.entry.action);
    const isFresh = run !== this.#run;
    this.#run = run;
    // A finished sound rings out: the engine may not know how long it is.
    if (isFresh || backward || (phase !== "running" && phase !== "finished")) this.stop();
    const isDue = phase === "running" || (phase === "finished" && isFresh);
    if (isDue && !backward && maySound && !this.#source) this.#start(elapsed / TICKS_PER_SECOND);
    if (!this.#source) return;
    const { node, volume, reach } = this.entry;
    const offset = v.subtract(view.position(node), m.origin(ear));
    this.#gain.gain.value = volume * Math.min(1, reach / Math.max(v.length(offset), 1e-6));
    this.#panner.pan.value = WIDEST_PAN * v.dot(v.unit(offset), m.column(ear, 0));
  }

  stop() {
    this.#source?.stop();
    this.#source = undefined;
  }

  /** @param {number} seconds */
  #start(seconds) {
    const { buffer, entry } = this;
    this.#source = new AudioBufferSourceNode(this.#gain.context, { buffer, loop: entry.loop });
    this.#source.connect(this.#gain);
    this.#source.start(0, entry.loop ? seconds % buffer.duration : seconds);
  }
}

export class Speakers {
  /** @type {Voice[]} */ #voices = [];
  /** @type {AudioContext | undefined} */ #context;
  /** @type {GainNode | undefined} */ #master;
  #isAllowed = false; // browsers play nothing before the first click or key

  /** Gives the names of the sounds that this browser cannot decode. @param {SoundEntry[]} sounds @param {Files} files */
  async load(sounds, files) {
    if (!sounds.length) return [];
    // On iOS, only sound of this type is heard while the mute switch is on.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    const context = new AudioContext();
    const master = new GainNode(context);
    master.connect(context.destination);
    [this.#context, this.#master] = [context, master];
    for (const type of ["pointerup", "touchend", "click", "keydown"]) {
      addEventListener(type, () => this.allow(), true);
    }
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) context.suspend();
      else if (this.#isAllowed) context.resume();
    });
    /** @type {Record<string, Promise<AudioBuffer>>} */
    const buffers = {};
    const silent = [];
    for (const entry of sounds) {
      buffers[entry.file] ??= context.decodeAudioData(files[entry.file].buffer);
      const buffer = await buffers[entry.file].catch(() => undefined);
      if (buffer) this.#voices.push(new Voice(entry, buffer, master));
      else if (!entry.isFilm) silent.push(entry.name); // which may well have no sound
    }
    return silent;
  }

  allow() {
    this.#isAllowed = true;
    this.#context?.resume();
  }

  /** @param {boolean} isMuted */
  mute(isMuted) {
    if (this.#master) this.#master.gain.value = isMuted ? 0 : 1;
  }

  /** @param {RunView} view @param {Matrix} ear A camera's. */
  update(view, ear) {
    const maySound = this.#isAllowed || this.#context?.state === "running";
    for (const voice of this.#voices) voice.update(view, ear, maySound);
  }

  stop() {
    for (const voice of this.#voices) voice.stop();
  }
}
