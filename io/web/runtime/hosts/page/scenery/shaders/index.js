// The GLSL that lights three.js's materials as Cycles would. three.js has the surface's own
// response; its lights are not used, since they have no soft shadows and none at all for areas.

import { AMBIENT } from "./ambient.js";
import { FINER_TEXTURES } from "./antialiasing.js";
import { FLAT_MIRROR } from "./flat_mirror.js";
import { LAMPS } from "./lamps.js";
import { SHADOWS } from "./shadows.js";
import { VIEW } from "./view.js";

export const SAMPLERS = 9; // textures that every material takes: these shaders', and one of three.js's

/** What a page does without is compiled away. @param {boolean} isBaked @param {boolean} hasSky @param {boolean} hasMirror */
export const declarations = (isBaked, hasSky, hasMirror) => `${VIEW}${FINER_TEXTURES}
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
  if (diffuseColor.a < (pass > 0.0 ? 0.5 : 0.1)) discard; // only pass 0 is multisampled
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
  float turn = PI2 * fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))) + 0.618034 * pass);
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
    sharpness = 1.0 - smoothstep(0.6, 0.9, material.roughness); // so wide a lobe sees what the bake did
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
