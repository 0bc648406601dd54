// The GLSL that lights three.js's materials as Cycles would. three.js has the surface's own
// response; its lights are not used, since they have no soft shadows and none at all for areas.

export const SKY_PATCHES = 40; // as in scene/publishing/baking/sky.py

export const MOST_CIRCUITS = 3; // as in scene/publishing/baking/circuits.py

export const SAMPLERS = 9; // textures that every material takes: these shaders', and one of three.js's

// A lamp's or a probe's camera stands this far aside, in lengths of its near distance. A vertex that
// is exactly level with a camera, as one often is with a lamp, makes software renderers overflow.
export const NUDGE = [0.053, 0.071, -0.037];

/** Blender's view transform, as scene/publishing/baking/view_transform.py tabulates it. */
export const VIEW = /* glsl */ `
uniform highp sampler3D viewTable;
uniform float exposure;
uniform bool isOnScreen;

vec3 displayed(vec3 light) {
  if (!isOnScreen) return clamp(light, 0.0, 6e4);
  vec3 place = clamp((log2(max(light * exposure, 1e-9)) + 12.0) * 2.0, 0.0, 32.0);
  return textureLod(viewTable, (place + 0.5) / 33.0, 0.0).rgb;
}

// The light in a pixel of scene/publishing/scratch/images.py's Radiance.
vec3 decoded(vec3 stored, vec2 range) { return range.x * (exp2(stored * range.y) - 1.0); }
`;

const SHADOWS = /* glsl */ `
uniform highp sampler2D lamps;
uniform int lampCount;
uniform highp sampler2DShadow shadowTest;
uniform highp sampler2D shadowDepth;
uniform vec2 shadowSize;
uniform vec4 regions[3]; // the balls that distant light has shadows in: middle and radius

const float SUN = 0.0, BALL = 1.0, PANEL = 2.0, TWO_SIDED = 3.0;
const float LIGHT = 0.0, GLOW = 1.0, BAKED_GLOW = 2.0;

// One row of lamps.js's table.
struct Lamp {
  vec3 place; float kind;
  vec3 light; float radius;
  mat3 axes; vec2 halfSize;
  vec2 cone; float source; float spread;
  float matte; float specular; // the shares of its light that surfaces take
  vec3 tile; float faces;
  vec2 clip; float slope;
};

Lamp lampAt(int row) {
  vec4 a = texelFetch(lamps, ivec2(0, row), 0), b = texelFetch(lamps, ivec2(1, row), 0);
  vec4 x = texelFetch(lamps, ivec2(2, row), 0), y = texelFetch(lamps, ivec2(3, row), 0);
  vec4 c = texelFetch(lamps, ivec2(4, row), 0), d = texelFetch(lamps, ivec2(5, row), 0);
  vec4 e = texelFetch(lamps, ivec2(6, row), 0);
  mat3 axes = mat3(x.xyz, y.xyz, cross(x.xyz, y.xyz));
  return Lamp(a.xyz, a.w, b.rgb, b.w, axes, vec2(x.w, y.w), c.xy, c.z, c.w, 1.0, 1.0, d.xyz, d.w, e.xy, e.z);
}

// shadows.js turns its cameras in the same way.
mat3 axesAround(vec3 z) {
  vec3 x = normalize(cross(vec3(0.28, 0.0, 0.96), z));
  return mat3(x, cross(z, x), z);
}

vec2 inAtlas(vec3 tile, vec2 spot) {
  return (tile.xy + clamp((spot * 0.5 + 0.5) * tile.z, 0.5, tile.z - 0.5)) / shadowSize;
}

vec3 distantSpot(mat3 axes, vec4 region, vec3 point) {
  float depth = 0.5 - dot(point - regions[2].xyz, axes[2]) / (2.0 * regions[2].w);
  return vec3(((point - region.xyz) * axes).xy / region.w, min(depth, 0.9999));
}

// Where a point is in the atlas, and how deep. For a sun, the face is a region.
vec3 shadowSpot(Lamp lamp, vec4 region, float face, vec3 point) {
  vec3 spot;
  if (lamp.kind == SUN) spot = distantSpot(lamp.axes, region, point);
  else {
    vec3 q = (point - lamp.place) * lamp.axes - lamp.clip.x * vec3(${NUDGE}), size = abs(q);
    if (lamp.faces > 1.0 && size.z < max(size.x, size.y)) {
      face = size.x > size.y ? 2.0 : 4.0;
      q = size.x > size.y ? q.yzx : q.zxy;
    }
    if (lamp.faces > 1.0 && q.z > 0.0) { face += 1.0; q.yz = -q.yz; }
    float away = max(-q.z, lamp.clip.x);
    spot = vec3(q.xy / (away * lamp.slope), min(away / lamp.clip.y, 0.9999));
  }
  return vec3(inAtlas(lamp.tile + vec3(face * lamp.tile.z, 0.0, 0.0), spot.xy), spot.z);
}

// How wide a shadow's edge is at a spot, from what the atlas has in front of it. Else negative.
float penumbra(Lamp lamp, vec3 spot) {
  float here = spot.z, there = unpackRGBAToDepth(textureLod(shadowDepth, spot.xy, 0.0));
  if (lamp.kind == SUN) return (here - there) * 2.0 * regions[2].w * lamp.radius;
  return lamp.radius * (here / max(there, 1e-6) - 1.0);
}

const mat2 GOLDEN_TURN = mat2(-0.737369, 0.675490, -0.675490, -0.737369);

vec2 spiral(int index, float count, float turn) {
  float angle = float(index) * 2.399963 + turn;
  return vec2(cos(angle), sin(angle)) * sqrt((float(index) + 0.5) / count);
}

// Steps across a light that stay on the surface, so that it does not shade itself.
mat2x3 stepsAlong(vec3 normal, mat3 light) {
  mat2x3 steps = mat2x3(light[0], light[1]);
  return steps - outerProduct(light[2], normal * steps) / max(dot(normal, light[2]), 0.15);
}

// The share of a lamp that a point sees: it finds what is in the way, and blurs by its distance.
float lampSeen(Lamp lamp, vec3 point, vec3 normal, vec3 toLamp, float away, float turn) {
  if (lamp.faces == 0.0) return 1.0;
  vec4 region = regions[2];
  float face = 0.0, texel = 2.0 * lamp.slope * away;
  // What is close to a lamp, as its shade is, casts an edge that is wider than the lamp.
  float search = clamp(0.15 * away, lamp.radius, 5.0 * lamp.radius);
  if (lamp.kind == SUN) {
    face = 2.0;
    for (int index = 1; index >= 0; index--) {
      vec2 aside = abs(((point - regions[index].xyz) * lamp.axes).xy);
      if (max(aside.x, aside.y) < 0.95 * regions[index].w) { region = regions[index]; face = float(index); }
    }
    texel = 2.0 * region.w;
    search = lamp.radius * 0.5 * min(region.w, regions[1].w);
  }
  texel /= lamp.tile.z;
  float facing = dot(normal, toLamp);
  point += normal * ((1.7 - abs(facing)) * texel + 0.1 * search * pow4(1.0 - abs(facing)));
  mat2x3 steps = stepsAlong(normal, axesAround(toLamp));
  float narrowest = search, widest = 0.0;
  if (search > 1.5 * texel) {
    for (int index = 0; index < 12; index++) {
      vec2 aside = spiral(index, 12.0, turn) * sqrt(float(index) / 11.0) * search;
      float own = penumbra(lamp, shadowSpot(lamp, region, face, point + steps * aside));
      if (own <= 0.0 || own + texel < 0.8 * length(aside)) continue;
      narrowest = min(narrowest, own);
      widest = max(widest, min(own, 1.5 * search));
    }
    if (widest == 0.0) return 1.0;
  }
  float seen = 0.0;
  if (widest < 3.0 * texel) {
    for (int index = 0; index < 5; index++) {
      vec2 aside = spiral(index, 5.0, turn) * max(widest, 0.8 * texel);
      seen += textureLod(shadowTest, shadowSpot(lamp, region, face, point + steps * aside), 0.0);
    }
    return seen / 5.0;
  }
  // Rays to points of the lamp. Each is looked at where it passes near things and far ones.
  narrowest = max(narrowest, widest / 16.0);
  int stops = widest > 3.0 * narrowest ? 3 : widest > 1.4 * narrowest ? 2 : 1;
  float growth = pow(widest / narrowest, 1.0 / float(stops));
  for (int index = 0; index < 16; index++) {
    vec3 aside = steps * spiral(index, 16.0, turn);
    float width = narrowest * sqrt(growth), least = 0.5 * narrowest, isClear = 1.0;
    for (int stop = 1; stop <= stops; stop++, width *= growth) {
      float own = penumbra(lamp, shadowSpot(lamp, region, face, point + aside * width));
      bool isUnder = own > width * sqrt(growth) && stop < stops;
      if (own > least && !isUnder) { isClear = 0.0; break; }
      least = isUnder ? width : width * sqrt(growth);
    }
    seen += isClear;
  }
  return seen / 16.0;
}
`;

const LAMPS = /* glsl */ `
vec3 edgeFactor(vec3 from, vec3 to) {
  vec3 normal = cross(from, to);
  float sine = length(normal);
  return normal * atan(sine, dot(from, to)) / (max(sine, 1e-9) * PI2);
}

// The share of a cosine lobe about z that a rectangle covers, clipped at the horizon as a ball is.
float covered(vec3 middle, vec3 x, vec3 y) {
  vec3 a = normalize(middle - x - y), b = normalize(middle + x - y);
  vec3 c = normalize(middle + x + y), d = normalize(middle - x + y);
  vec3 factor = edgeFactor(a, b) + edgeFactor(b, c) + edgeFactor(c, d) + edgeFactor(d, a);
  factor *= sign(dot(factor, middle));
  float size = length(factor);
  return max(max(size * size + factor.z, 0.0) / (size + 1.0), factor.z);
}

// The same for a GGX reflection, taken as a cosine lobe that is squeezed about its direction.
float mirrored(vec3 middle, vec3 x, vec3 y, vec3 normal, vec3 toEye, float roughness) {
  float alpha = roughness * roughness, width = 2.0 * alpha / (1.0 + 0.8 * alpha);
  vec3 lobe = normalize(mix(reflect(-toEye, normal), normal, alpha * (0.3 + 0.7 * alpha)));
  vec3 side = normalize(cross(normal, toEye) + 1e-5);
  float narrow = mix(max(dot(normal, toEye), 0.05), 1.0, alpha);
  mat3 squeeze = mat3(cross(side, lobe) / width, side / (width * narrow), lobe);
  return covered(middle * squeeze, x * squeeze, y * squeeze);
}

// What a white, matte surface gives back of a lamp.
vec3 falling(Lamp lamp, vec3 middle, vec3 normal) {
  if (lamp.kind < PANEL) return lamp.light * max(dot(normal, normalize(middle)), 0.0) / PI;
  mat3 axes = axesAround(normal);
  vec3 x = lamp.axes[0] * lamp.halfSize.x, y = lamp.axes[1] * lamp.halfSize.y;
  return lamp.light / (4.0 * lamp.halfSize.x * lamp.halfSize.y) * covered(middle * axes, x * axes, y * axes);
}

// The share of light that passes a surface's gloss. In Cycles it depends on the view alone.
float underGloss(PhysicalMaterial material) {
  return 1.0 - material.specularColor.g * material.dfg.x - material.specularF90 * material.dfg.y;
}

// Bumps shade each other from a low lamp, as GGX's facets do. See Conty Estevez, Lecocq and Stein,
// "A Microfacet-Based Shadowing Function to Solve the Bump Terminator Problem".
float amongBumps(vec3 level, vec3 bumped, vec3 toLamp) {
  vec2 slopes = 1.0 / max(vec2(pow2(dot(level, bumped)), pow2(max(dot(level, toLamp), 0.0))), 1e-4) - 1.0;
  return 2.0 / (1.0 + sqrt(1.0 + saturate(slopes.x / 8.0) * slopes.y));
}

void addPanel(Lamp lamp, vec3 middle, vec3 normal, vec3 toEye, PhysicalMaterial material, inout ReflectedLight total) {
  vec3 x = lamp.axes[0] * lamp.halfSize.x, y = lamp.axes[1] * lamp.halfSize.y;
  vec3 radiance = lamp.light / (4.0 * lamp.halfSize.x * lamp.halfSize.y);
  vec3 gloss = material.specularColorBlended * material.dfg.x + material.specularF90 * material.dfg.y;
  vec3 white = lamp.matte * falling(lamp, middle, normal);
  #ifdef USE_SHEEN
    sheenSpecularDirect += PI * white * BRDF_Sheen(normalize(middle), toEye, normal, material.sheenColor, material.sheenRoughness);
  #endif
  total.directDiffuse += white * material.diffuseContribution * underGloss(material);
  radiance *= lamp.specular;
  total.directSpecular += radiance * gloss * material.multiScatteringCompensation
    * mirrored(middle, x, y, normal, toEye, material.roughness);
  #ifdef USE_CLEARCOAT
    clearcoatSpecularDirect += radiance * mirrored(middle, x, y, normal, toEye, material.clearcoatRoughness)
      * F_Schlick(material.clearcoatF0, material.clearcoatF90, saturate(dot(normal, toEye)));
  #endif
}

// How much of its light a lamp sends in a direction, whose cosine to its axis is given.
float beam(Lamp lamp, float cosine, float away) {
  if (lamp.kind == SUN) return 1.0;
  if (lamp.kind == BALL) {
    return smoothstep(lamp.cone.x, lamp.cone.y, cosine) / (away * away + lamp.radius * lamp.radius);
  }
  if (lamp.kind == TWO_SIDED || lamp.spread > 3.1) return float(lamp.kind == TWO_SIDED || cosine > 0.0);
  // Cycles' Spread, widened by the panel's own size.
  float slope = length(vec2(tan(lamp.spread / 2.0), 1.5 * lamp.radius / away));
  float own = sqrt(1.0 - min(cosine * cosine, 1.0)) / max(cosine, 1e-4);
  return max(slope - own, 0.0) / (slope - atan(slope));
}
`;

const AMBIENT = /* glsl */ `
uniform vec3 skyDirections[${SKY_PATCHES}], skyLight[${SKY_PATCHES}];
uniform vec4 skyTile; // its first in the atlas, and how many sets there are; none for a plain sky
uniform bool isBouncing; // then the picture is only averaged, so hard shadows do, and they leak no light
uniform samplerCube bounced, reflections;
struct RoomBox { vec3 place; mat3 axes; vec3 low; vec3 high; };
uniform RoomBox room; // where the reflections were seen from
uniform bool reflectsGlow; // or else the lamps that stand for glowing meshes give their highlights
uniform float reflectionSize; // 0 while there are none
uniform highp sampler2D baked;
uniform vec4 bakedRange; // how to decode it, its share, and the grid's first row
uniform vec2 bakedSize;
uniform int circuitCount; // each has a layer in the baked image, to the right of the first
uniform vec3 circuitShares[${MOST_CIRCUITS}];
uniform vec3 gridLow, gridHigh, gridCounts;
centroid varying vec3 vBaked; // or a pixel at a face's edge would read beyond its chart

// What a matte surface takes in, from a cube map whose last level has one pixel a side.
vec4 around(samplerCube cube, vec3 normal) {
  mat3 axes = axesAround(normal);
  return 0.56 * textureLod(cube, normal, 16.0) + 0.11 * (
    textureLod(cube, axes[0], 16.0) + textureLod(cube, -axes[0], 16.0) +
    textureLod(cube, axes[1], 16.0) + textureLod(cube, -axes[1], 16.0));
}

vec3 bakedAt(vec2 pixel) {
  vec2 spot = pixel / vec2(textureSize(baked, 0));
  vec3 light = decoded(textureLod(baked, spot, 0.0).rgb, bakedRange.xy);
  for (int circuit = 0; circuit < circuitCount; circuit++) {
    spot.x += 1.0 / float(circuitCount + 1);
    light += circuitShares[circuit] * decoded(textureLod(baked, spot, 0.0).rgb, bakedRange.xy);
  }
  return light;
}

// The grid's z is up.
vec3 gridLight(vec3 point, vec3 normal) {
  vec3 facing = vec3(normal.x, -normal.z, normal.y), light = vec3(0.0);
  vec3 cell = (vec3(point.x, -point.z, point.y) - gridLow) / (gridHigh - gridLow) * gridCounts;
  cell = clamp(cell + 0.3 * facing, vec3(0.5), gridCounts - 0.5);
  float slice = floor(cell.z - 0.5), next = min(slice + 1.0, gridCounts.z - 1.0);
  for (int axis = 0; axis < 3; axis++) {
    float row = bakedRange.w + cell.y + gridCounts.y * float(axis + 3 * int(facing[axis] < 0.0));
    vec3 below = bakedAt(vec2(cell.x + slice * gridCounts.x, row));
    vec3 above = bakedAt(vec2(cell.x + next * gridCounts.x, row));
    light += pow2(facing[axis]) * mix(below, above, cell.z - 0.5 - slice);
  }
  return light;
}

// From the lightmap, if the surface has one. It knows nothing of bumps, so the grid adds those.
vec3 bakedLight(vec3 point, vec3 level, vec3 bumped, bool isFront) {
  if (vBaked.z < 0.5) return gridLight(point, bumped);
  vec3 light = bakedAt((vBaked.xy + vec2(0.0, float(!isFront && vBaked.z > 1.5))) * bakedSize);
  #ifdef USE_NORMALMAP
    light *= clamp((gridLight(point, bumped) + 1e-6) / (gridLight(point, level) + 1e-6), 0.5, 1.5);
  #endif
  return light;
}

// How far in front of a spot the nearest thing is, in a tile of the sky's.
float skyGap(vec3 tile, vec3 spot) {
  return spot.z - unpackRGBAToDepth(textureLod(shadowDepth, inAtlas(tile, spot.xy), 0.0));
}

// As for a lamp, but with few samples: the patches' errors even out.
float skySeen(int index, int set, vec3 point, vec3 normal, vec2 aside) {
  vec4 region = regions[1 + set];
  float number = float(index + set * ${SKY_PATCHES}), across = floor(shadowSize.x / skyTile.z);
  float row = floor((number + 0.5) / across), texel = 2.0 / skyTile.z;
  vec3 tile = vec3(skyTile.xy + vec2(number - row * across, row) * skyTile.z, skyTile.z);
  mat3 axes = axesAround(skyDirections[index]);
  vec3 spot = distantSpot(axes, region, point + normal * 1.5 * texel * region.w), tilt = normal * axes;
  float deep = region.w / (2.0 * regions[2].w), steep = deep / max(tilt.z, 0.15);
  mat2x3 steps = mat2x3(1.0, 0.0, tilt.x * steep, 0.0, 1.0, tilt.y * steep);
  float own = skyGap(tile, spot), beside = skyGap(tile, spot + steps * aside * texel * float(2 + index % 5));
  float gap = own > 0.0 ? own : beside, seen = 0.0;
  if (gap <= 0.0 || isBouncing) return float(own <= 0.0);
  for (int tap = 0; tap < 3; tap++) {
    aside = GOLDEN_TURN * aside;
    float width = gap / deep * ${(2 / Math.sqrt(SKY_PATCHES)).toFixed(2)} * sqrt((float(tap) + 0.5) / 3.0);
    float found = skyGap(tile, spot + steps * aside * width);
    // A sample that has left the surface may have passed through a wall, and so tells nothing.
    seen += float((found < -3.0 * texel * steep ? own : found) <= 0.0);
  }
  return seen / 3.0;
}

// The share of the probe's surroundings that is not sky.
float enclosure() {
  float sum = 0.0;
  for (int face = 0; face < 6; face++) sum += textureLod(bounced, mat3(face < 3 ? 1.0 : -1.0)[face % 3], 16.0).a;
  return sum / 6.0;
}

// The sky where it is seen, and bounced light where it is not: for a matte and a rough surface.
void gatherSky(vec3 point, vec3 level, vec3 normal, vec3 lobe, float alpha, float turn, out vec3 matte, out vec3 rough) {
  float outward = distance(point, regions[1].xyz) / regions[1].w;
  int set = int(skyTile.w > 1.0 && outward > 0.85 + 0.15 * turn / PI2);
  vec4 near = around(bounced, normal), mean = near + textureLod(bounced, -normal, 16.0);
  vec3 bounce = (near.rgb + 0.1 * mean.rgb / max(mean.a, 0.05)) / (near.a + 0.2) * (1.0 + 0.1 * near.a);
  vec4 wide = vec4(0.0), narrow = vec4(0.0), open = vec4(0.0);
  vec2 aside = vec2(cos(turn), sin(turn));
  for (int pair = 0; pair < ${SKY_PATCHES / 2}; pair++) { // of opposite patches, of which a surface faces one
    int index = 2 * pair + int(dot(normal, skyDirections[2 * pair + 1] - skyDirections[2 * pair]) > 0.0);
    float cosine = max(dot(normal, skyDirections[index]), 0.0);
    aside = GOLDEN_TURN * aside;
    float seen = skySeen(index, set, point, level, aside);
    open += vec4(skyLight[index], seen) * cosine;
    vec4 light = vec4(mix(bounce, skyLight[index], seen), 1.0);
    wide += light * cosine;
    narrow += light * cosine / pow2(1.0 + alpha * alpha + (alpha * alpha - 1.0) * dot(lobe, skyDirections[index]));
  }
  // The patches are too coarse for a window. Indoors, the sky counts as far as the probe sees it.
  open /= wide.a;
  float indoors = smoothstep(0.75, 0.9, enclosure()) * smoothstep(0.4, 0.15, open.a) * float(!isBouncing);
  vec3 inside = near.rgb + 1.5 * (1.0 - near.a) * open.rgb;
  matte = mix(wide.rgb / wide.a, inside, indoors);
  rough = mix(narrow.rgb / narrow.a, inside, indoors);
}

// The direction in which the room's picture has what a ray from a point meets.
vec3 inRoom(vec3 point, vec3 lobe) {
  vec3 from = (point - room.place) * room.axes, way = lobe * room.axes;
  vec3 exits = (mix(room.low, room.high, step(0.0, way)) - from) / (way + 1e-9);
  vec3 outside = max(from / room.low, from / room.high);
  vec3 met = normalize(from + way * max(min(exits.x, min(exits.y, exits.z)), 0.0));
  return normalize(room.axes * mix(met, way, smoothstep(1.05, 1.5, max(outside.x, outside.z))));
}

vec3 reflected(vec3 lobe, float roughness) {
  float width = 1.5 * roughness * roughness, level = log2(max(width * reflectionSize, 1.0));
  mat3 axes = axesAround(lobe);
  vec3 light = textureLod(reflections, lobe, level - 0.7).rgb;
  for (int index = 0; index < 3; index++) {
    vec2 aside = width * vec2(cos(float(index) * 2.094), sin(float(index) * 2.094));
    light += textureLod(reflections, axes * vec3(aside, 1.0), level).rgb;
  }
  return light / 4.0;
}
`;

/** flat_mirror.js's picture. Its alpha is how high each thing is above the plane, from 0 to 1. */
const FLAT_MIRROR = /* glsl */ `
uniform sampler2D mirrorMap;
uniform vec4 mirrorPlane;
uniform mat4 mirrorView;
uniform int mirrorState;
const int DRAWING = 1, READY = 2;

float mirrorAlpha(vec3 point) {
  float height = max(dot(mirrorPlane, vec4(point, 1.0)), 0.0);
  return height / (height + regions[1].w);
}

bool isOnMirror(vec3 point, vec3 normal) {
  bool isLevel = abs(dot(mirrorPlane, vec4(point, 1.0))) < regions[1].w / 400.0;
  return HAS_MIRROR && mirrorState == READY && isLevel && dot(normal, mirrorPlane.xyz) > 0.99;
}

// How far a ray goes until it is as high as an alpha says.
float mirrorReach(vec3 way, float alpha) {
  return regions[1].w * alpha / max(1.0 - alpha, 0.01) / max(dot(way, mirrorPlane.xyz), 0.02);
}

vec2 mirrorSpot(vec3 point) {
  vec4 spot = mirrorView * vec4(point, 1.0);
  return spot.xy / max(spot.w, 1e-6) * 0.5 + 0.5;
}

// For a ray that leaves the picture, the light from elsewhere is taken.
vec3 inFlatMirror(vec3 point, vec3 normal, vec3 toEye, float roughness, vec3 elsewhere) {
  mat3 axes = axesAround(normal);
  vec2 size = vec2(textureSize(mirrorMap, 0));
  // Beyond a floor's edge the picture shows what is outside the room, so this keeps clear of it.
  point += normal * (0.7 + 12.0 * roughness) * length(vViewPosition) / size.x;
  vec2 centre = mirrorSpot(point);
  float alpha = min(textureLod(mirrorMap, centre, 2.0).a, 2.0 * textureLod(mirrorMap, centre, 0.0).a);
  float reach = mirrorReach(reflect(-toEye, normal), alpha);
  vec4 total = vec4(0.0);
  for (int index = 0; index < 12; index++) {
    vec2 disc = spiral(index, 12.0, 0.0); // which becomes GGX's spread of slopes
    vec2 slope = pow2(roughness) * disc / sqrt(1.0 - dot(disc, disc));
    vec3 facet = normalize(axes * vec3(slope, 1.0)), way = reflect(-toEye, facet);
    float weight = max(dot(facet, toEye), 0.0) * smoothstep(0.0, 0.1, dot(way, normal) + 0.01) + 1e-6;
    vec2 spot = mirrorSpot(point + way * reach);
    float level = log2(max(0.5 * length((spot - centre) * size), 1.0));
    vec3 met = point + way * min(reach, mirrorReach(way, textureLod(mirrorMap, spot, level).a));
    spot = mirrorSpot(met);
    vec2 foot = mirrorSpot(met - mirrorPlane.xyz * dot(mirrorPlane, vec4(met, 1.0)));
    float blur = min(0.4 * length((spot - centre) * size), 0.5 * length((spot - foot) * size));
    level = log2(max(min(blur, pow2(roughness) * size.x), 1.0));
    float outside = smoothstep(0.45, 0.55, max(abs(spot.x - 0.5), abs(spot.y - 0.5)));
    total += weight * vec4(mix(textureLod(mirrorMap, spot, level).rgb, elsewhere, outside), 1.0);
  }
  return total.rgb / total.a;
}
`;

/** What a page does without is compiled away. @param {boolean} isBaked @param {boolean} hasSky @param {boolean} hasMirror */
export const declarations = (isBaked, hasSky, hasMirror) => `${VIEW}
#include <packing>
const bool IS_BAKED = ${isBaked}, HAS_SKY = ${hasSky}, HAS_MIRROR = ${hasMirror};
${SHADOWS}${LAMPS}${AMBIENT}${FLAT_MIRROR}`;

/** In place of three.js's tonemapping_fragment. */
export const OUTPUT = /* glsl */ `
gl_FragColor.rgb = displayed(gl_FragColor.rgb);
#if defined(OPAQUE) || defined(ALPHA_TO_COVERAGE)
  if (mirrorState == DRAWING) gl_FragColor.a = mirrorAlpha((geometryPosition - viewMatrix[3].xyz) * mat3(viewMatrix));
#endif
`;

/** In place of three.js's alphatest_fragment, whose smooth edge makes a cut-out thinner. */
export const CUTOUT = /* glsl */ `
#ifdef USE_ALPHATEST
  diffuseColor.a = saturate(0.5 + (diffuseColor.a - alphaTest) / max(1.5 * fwidth(diffuseColor.a), 1e-4));
  if (diffuseColor.a < 0.1) discard;
#endif
`;

/** After three.js's transmission_fragment, which has only the near face of a solid. */
export const GLASS = /* glsl */ `
#ifdef USE_TRANSMISSION
  if (material.thickness > 0.0) {
    // Towards its outline, light is trapped inside and comes out elsewhere.
    float trapped = material.transmission * smoothstep(0.45, 0.1, dot(normal, geometryViewDir));
    totalDiffuse *= (1.0 - 0.04 * material.transmission) * (1.0 - 0.5 * trapped);
    totalSpecular *= 1.0 + 0.8 * material.transmission * (1.0 - trapped);
  }
#endif
`;

/** In place of three.js's lights_fragment_maps. Its own vectors are in the camera's axes. */
export const LIGHTING = /* glsl */ `
{
  mat3 toView = mat3(viewMatrix);
  vec3 point = (geometryPosition - viewMatrix[3].xyz) * toView, toEye = geometryViewDir * toView;
  vec3 facing = normal * toView, level = nonPerturbedNormal * toView;
  float turn = PI2 * fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
  float sharpness = 1.0 - smoothstep(0.35, 0.5, material.roughness); // the share of the cube map
  float flatShare = float(isOnMirror(point, level)) * (1.0 - smoothstep(0.45, 0.6, material.roughness));
  material.multiScatteringCompensation =
    1.0 + material.specularColorBlended * (1.0 / (material.dfg.x + material.dfg.y) - 1.0);

  for (int row = 0; row < lampCount; row++) {
    Lamp lamp = lampAt(row);
    lamp.matte = float(lamp.source != BAKED_GLOW);
    lamp.specular = lamp.source == LIGHT ? 1.0 : float(!reflectsGlow) * (1.0 - flatShare);
    vec3 middle = lamp.kind == SUN ? lamp.axes[2] : lamp.place - point;
    float away = length(middle);
    vec3 toLamp = middle / away;
    lamp.light *= beam(lamp, dot(toLamp, lamp.axes[2]), away);
    #ifdef TRANSLUCENCY
      if (max3(lamp.light) > 0.0 && dot(facing, middle) < 0.0) {
        float share = TRANSLUCENCY * lamp.matte * lampSeen(lamp, point, -level, toLamp, away, turn);
        reflectedLight.directDiffuse += share * falling(lamp, middle, -facing) * material.diffuseContribution;
      }
      lamp.matte *= 1.0 - TRANSLUCENCY;
    #endif
    if (max3(lamp.light) == 0.0 || dot(facing, middle) < -lamp.radius) continue;
    lamp.light *= lampSeen(lamp, point, level, toLamp, away, turn);
    lamp.matte *= amongBumps(level, facing, toLamp);
    if (lamp.kind >= PANEL) {
      addPanel(lamp, middle, facing, toEye, material, reflectedLight);
      continue;
    }
    // A large lamp has a wide highlight, as a small one has on a rougher surface.
    PhysicalMaterial widened = material;
    float size = pow2(0.4 * lamp.radius / away);
    widened.roughness = pow(min(pow4(material.roughness) + size, 1.0), 0.25);
    widened.multiScatteringCompensation *= lamp.specular;
    vec3 taken = F_Schlick(material.specularColor, material.specularF90, length(toLamp + toEye) / 2.0); // by RE_Direct
    widened.diffuseContribution *= lamp.matte * underGloss(material) / max(1.0 - taken, 0.01);
    #ifdef USE_CLEARCOAT
      widened.clearcoatRoughness = pow(min(pow4(material.clearcoatRoughness) + size, 1.0), 0.25);
    #endif
    directLight = IncidentLight(lamp.light, toView * toLamp, true);
    RE_Direct(directLight, geometryPosition, normal, geometryViewDir, geometryClearcoatNormal, widened, reflectedLight);
  }

  vec3 lobe = normalize(mix(reflect(-toEye, facing), facing, pow4(material.roughness))), matte;
  float dimming = 1.0;
  if (IS_BAKED) {
    matte = bakedLight(point, level, facing, gl_FrontFacing) * bakedRange.z + around(bounced, facing).rgb;
    radiance = matte;
    // The reflections are from one place. Where there is less light than there, they are dimmer.
    float ratio = dot(matte, vec3(1.0)) / max(dot(around(reflections, facing).rgb, vec3(1.0)), 1e-6);
    dimming = mix(1.0, min(ratio, 1.2), smoothstep(0.1, 0.4, material.roughness));
    sharpness = 1.0;
  } else if (!HAS_SKY) matte = radiance = skyLight[0] * (0.8 + 0.2 * facing.y);
  else gatherSky(point, level, facing, lobe, max(pow2(material.roughness), 0.2), turn, matte, radiance);
  #ifdef TRANSLUCENCY
    vec3 behind = matte, unused;
    if (IS_BAKED) behind = bakedLight(point, -level, -facing, !gl_FrontFacing) * bakedRange.z + around(bounced, -facing).rgb;
    else if (HAS_SKY) gatherSky(point, -level, -facing, -facing, 1.0, turn, behind, unused);
    matte = mix(matte, behind, TRANSLUCENCY);
  #endif
  irradiance += PI * matte;
  #ifdef USE_CLEARCOAT
    vec3 coat = reflect(-toEye, geometryClearcoatNormal * toView);
    clearcoatRadiance = reflectionSize > 0.0 ? reflected(inRoom(point, coat), material.clearcoatRoughness) : radiance;
    if (HAS_MIRROR && isOnMirror(point, level)) clearcoatRadiance = inFlatMirror(point, level, toEye, material.clearcoatRoughness, clearcoatRadiance);
  #endif
  if (reflectionSize * sharpness > 0.0) {
    radiance = mix(radiance, dimming * reflected(inRoom(point, lobe), material.roughness), sharpness);
  }
  if (HAS_MIRROR && flatShare > 0.0) radiance = mix(radiance, inFlatMirror(point, facing, toEye, material.roughness, radiance), flatShare);
  #ifdef USE_NORMALMAP
    // What a bump would reflect from under its own surface is lost, unless it is polished.
    vec2 above = smoothstep(-1.0, 1.0, vec2(dot(lobe, level), dot(lobe, facing)) / (0.1 + 2.0 * pow2(material.roughness)));
    radiance *= mix(saturate(above.x / max(above.y, 0.01)), 1.0, smoothstep(0.25, 0.1, material.roughness));
  #endif
}
`;
