// The light that a surface takes from one lamp, shadows aside.

export const LAMPS = /* glsl */ `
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
