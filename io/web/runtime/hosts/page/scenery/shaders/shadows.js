// Reads the table of lamps, and finds their soft shadows in the atlas.

// A lamp's or a probe's camera stands this far aside, in lengths of its near distance. A vertex that
// is exactly level with a camera, as one often is with a lamp, makes software renderers overflow.
export const NUDGE = [0.053, 0.071, -0.037];

export const SHADOWS = /* glsl */ `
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
