// Plays the world in page.html: it joins the parts, and runs them once a frame.

import { loadProgram } from "../../program.js";
import { Clock } from "./clock.js";
import { Dragging } from "./controls/dragging.js";
import { Keyboard } from "./controls/keyboard.js";
import { Pointers } from "./controls/pointers.js";
import { Stick } from "./controls/stick.js";
import { Display } from "./display.js";
import { element } from "./elements.js";
import { Hud } from "./interface/hud.js";
import { hideNotice, showNotice } from "./interface/notice.js";
import { Things } from "./interface/things.js";
import { Picker } from "./picking.js";
import { HostPage } from "./results/host_page.js";
import { Results } from "./results/results.js";
import { Saves } from "./results/saves.js";
import { openLesson } from "./results/scorm.js";
import { Film } from "./scenery/films.js";
import { openScenery } from "./scenery/index.js";
import { CarriedBar } from "./screen/carried.js";
import { Images } from "./screen/images.js";
import { ScreenParts } from "./screen/parts.js";
import { QuestionBox } from "./screen/question.js";
import { Readouts } from "./screen/readouts.js";
import { Speakers } from "./speakers.js";
import { Visit } from "./visit.js";
import { Headset } from "./vr/headset.js";

/** @import { Scenery } from "./scenery/index.js" */

/**
 * @param {Files} files
 * @param {Rapier | undefined} rapier
 * @param {(fraction: number) => void} onProgress
 */
export async function start(files, rapier, onProgress) {
  /** @type {PageData} */
  const data = JSON.parse(new TextDecoder().decode(files["world.json"]));
  const program = loadProgram(data.world, files["surfaces.bin"]);
  const visit = new Visit(program, data.entrance, rapier);
  const own = Object.entries(files).filter(([name]) => name.startsWith("picture/"));
  const picture = {
    glb: files["scene.glb"],
    settings: data.picture,
    files: Object.fromEntries(own.map(([name, bytes]) => [name.replace("picture/", ""), bytes])),
    names: program.nodes.slice(0, program.avatar).map((node) => node.name),
  };
  const canvas = /** @type {HTMLCanvasElement} */ (element("view"));
  const films = data.sounds.flatMap((one) => (one.isFilm ? new Film(one, files[one.file]) : []));
  const scenery = await openScenery(canvas, program, picture, films, onProgress);
  const page = new Page(data, visit, scenery, new Images(data.images, files));
  const silent = await page.speakers.load(data.sounds, files);
  if (silent.length) page.hud.warn(`This browser cannot play these sounds: ${silent.join(", ")}`);
  for (const { opened, entry } of films) {
    opened.then((can) => can || page.hud.warn(`This browser cannot show the film ${entry.name}.`));
  }
  page.play();
}

export class Page {
  speakers = new Speakers();
  #clock = new Clock();
  #stick = new Stick();
  #keyboard;
  /** @type {{ update(): void }[]} What follows the run, after each frame. */ #followers;
  #headset;
  #lesson;
  #saves;
  #jumps = false;
  #hasPicture = true;
  #litUntil = Infinity;
  /** @type {() => number | undefined} */ #aim = () => undefined;

  /** @param {PageData} data @param {Visit} visit @param {Scenery} scenery @param {Images} images */
  constructor(data, visit, scenery, images) {
    this.data = data;
    this.visit = visit;
    this.scenery = scenery;
    this.images = images;
    this.display = new Display(scenery);
    this.dragging = new Dragging(visit);
    this.picker = new Picker(this);
    this.pointers = new Pointers(this);
    this.hud = new Hud(this);
    this.#keyboard = new Keyboard(this);
    this.question = new QuestionBox(visit);
    this.carried = new CarriedBar(this);
    this.host = new HostPage(visit);
    this.#lesson = data.isLesson ? openLesson() : undefined;
    this.#saves = new Saves(this, this.#lesson?.learner ?? "");
    const results = [new Results(this, this.#lesson), this.#saves];
    // Pinned cards give way to all the rest, so they come last.
    const screen = [new Readouts(visit.view), this.question, this.carried, new ScreenParts(this)];
    this.#followers = [new Things(this), this.hud, ...results, ...screen];
    this.#headset = new Headset(this);
  }

  play() {
    const { renderer } = this.scenery;
    renderer.domElement.addEventListener("webglcontextlost", () => {
      this.#hasPicture = false;
      this.speakers.stop();
      showNotice("The browser has stopped drawing this world, perhaps to save memory.", true);
    });
    renderer.domElement.addEventListener("webglcontextrestored", () => {
      this.#hasPicture = true;
      this.display.invalidate();
      hideNotice();
    });
    document.addEventListener("visibilitychange", () => this.#clock.pause());
    if (this.data.isLesson && !this.#lesson) {
      this.hud.warn("No learning system was found, so your result will not be recorded.");
    }
    this.#saves.open(!this.#lesson?.isNewAttempt);
    this.host.greet();
    renderer.setAnimationLoop(() => this.#frame(performance.now()));
  }

  restart() {
    this.speakers.stop();
    this.dragging.end();
    this.visit.begin();
    this.#clock.pause();
    this.#frame(performance.now());
  }

  jump() {
    this.#jumps = true;
  }

  /**
   * The device that was used last says what is pointed at.
   * @param {() => number | undefined} aim @param {number} litFor Milliseconds of `highlight`.
   */
  aimWith(aim, litFor = Infinity) {
    [this.#aim, this.#litUntil] = [aim, performance.now() + litFor];
  }

  /** @param {number} now */
  #frame(now) {
    const { visit, scenery } = this;
    // A headset goes on showing a page that the browser's own window does not.
    if (!this.#hasPicture || (document.hidden && !this.#headset.isOn)) {
      this.#clock.pause();
      return;
    }
    const { isAsking } = this.#saves;
    for (let due = this.#clock.ticksDue(now); due && !isAsking; due--) {
      visit.step(this.#steering());
      this.speakers.update(visit.view, visit.eye());
    }
    const isLit = now < this.#litUntil || this.dragging.thing !== undefined;
    const hasChanged = scenery.show(visit.view, isLit ? visit.highlighted : undefined);
    if (this.#headset.isOn) this.#headset.draw();
    else this.display.draw(visit, hasChanged, now);
    this.picker.forget();
    if (isAsking) return;
    this.dragging.update();
    visit.point(this.dragging.thing ?? this.#aim());
    for (const follower of this.#followers) follower.update();
  }

  /** Of all devices together, for one tick. @returns {Steering} */
  #steering() {
    const keys = this.#keyboard.steering();
    const headings = [keys.heading, this.#stick.heading, this.#headset.heading()];
    const heading = [0, 1].map((axis) => headings.reduce((sum, one) => sum + one[axis], 0));
    const jumps = this.#jumps;
    this.#jumps = false;
    return { heading, turning: keys.turning, runs: keys.runs || this.#stick.runs, jumps };
  }
}
