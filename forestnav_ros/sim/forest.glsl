// One source for every program. The renderer defines VERTEX or FRAGMENT, and one of GROUND, WATER, SOLID, CUT_OUT
// and BACKDROP, and with GROUND perhaps PATCHES. A pixel's fourth channel is its label.

uniform mat4 view;
uniform mat3 to_world;
uniform vec3 eye, toward_sun, sun, sky;
uniform vec2 corner, land_size, slope;
uniform float exposure, shade, haze, ground_scale;
uniform sampler2DArray surfaces;
uniform sampler2D map;  // Distance off the trail, turf, light from the sky, and light past the trunks.
uniform sampler2D patches, noise, backdrop;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 place;
layout(location = 3) in vec2 shade_and_label;
out vec3 at, diffuse;
out vec2 uv;
flat out vec2 surface_and_label;

void main() {
#ifdef BACKDROP
    gl_Position = vec4(position.xy, 1, 1);
    at = to_world * vec3(position.xy, 1);
#else
    gl_Position = view * vec4(position, 1);
    at = position;
    uv = place.xy;
    surface_and_label = vec2(place.z, shade_and_label.y);
    float fog = 1 - exp(-haze * gl_Position.w);
    diffuse = vec3(shade_and_label.x * vec2(0.72 + 0.28 * normal.z, max(dot(normal, toward_sun), 0)), fog);
#endif
}
#endif

#ifdef FRAGMENT
in vec3 at, diffuse;
in vec2 uv;
flat in vec2 surface_and_label;
out vec4 pixel;

vec3 lit(vec3 colour, float open_sky, float open_sun) {
    vec2 under = at.xy - toward_sun.xy * (at.z - eye.z);
    float dapple = smoothstep(-0.04, 0.04, textureLod(noise, under / 9, 0).r - 0.5 - 0.2 * shade);
    vec3 light = sky * diffuse.x * open_sky + sun * diffuse.y * dapple * open_sun;
    return exposure * mix(colour * light, 0.7 * sky, diffuse.z);
}

void main() {
#if defined(BACKDROP)
    float rise = (at.z - dot(slope, at.xy)) / length(at.xy);
    vec3 colour = textureLod(backdrop, vec2(atan(at.y, at.x) / 1.5708, 1 - rise / 0.59), 1).rgb;
    pixel = vec4(exposure * colour * (sky + 0.15 * sun), HIGH_VEGETATION / 255.0);
#elif defined(WATER)
    // It mirrors the far forest, the more so the flatter it is seen.
    vec3 ray = normalize(at - eye) + 0.06 * (textureLod(noise, uv / 1.5, 0).gba - 0.5);
    vec3 mirrored = textureLod(backdrop, vec2(atan(ray.y, ray.x) / 1.5708, 1 + ray.z / 0.59), 2).rgb * (sky + 0.15 * sun);
    vec3 murk = lit(vec3(0.2, 0.19, 0.13), 1.0, 1.0);
    pixel = vec4(mix(murk, exposure * mirrored, 0.1 + 0.9 * pow(1 - abs(ray.z), 4)), surface_and_label.y / 255);
#elif defined(GROUND)
    vec4 here = textureLod(map, (uv - corner) / land_size, 0);
    vec3 grain = textureLod(noise, uv / 2.3, 0).gba - 0.5;
    float off_trail = 4 * here.r - 2 + 0.35 * grain.x;
    // A camera this low sees the ground at a slant, where the usual choice of detail is far too blurred.
    vec2 scaled = uv / ground_scale;
    float detail = log2(512 * max(length(dFdx(scaled)), 0.3 * length(dFdy(scaled))));
    float floor_surface = here.g + 0.5 * grain.y > 0.5 ? TURF : LITTER;
#ifdef PATCHES
    float patched = 2 * textureLod(patches, (uv - corner) / land_size, 0).r - 1 + 0.3 * grain.x;
    floor_surface = patched > 0.5 ? STONES : patched < -0.5 ? MUD : floor_surface;
#endif
    vec3 forest_floor = textureLod(surfaces, vec3(scaled, floor_surface), detail).rgb;
    vec3 trail = textureLod(surfaces, vec3(scaled, TRAIL), detail).rgb;
    vec3 colour = mix(trail, forest_floor, smoothstep(-0.09, 0.09, off_trail)) * (1 + 0.6 * grain.z);
    pixel = vec4(lit(colour, here.b, here.a), (off_trail < 0 ? SMOOTH_TRAIL : GRASS) / 255.0);
#else
    vec4 colour = texture(surfaces, vec3(uv, surface_and_label.x));
#ifdef CUT_OUT
    if (colour.a < 0.45) discard;
#endif
    pixel = vec4(lit(colour.rgb, 1.0, 1.0), surface_and_label.y / 255);
#endif
}
#endif
