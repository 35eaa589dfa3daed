"""The little OpenGL that the renderer needs, in MuJoCo's context, which works with no screen and no GPU."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from forestnav_ros.errors import NoOpenGLError
from forestnav_ros.labelling.classes import Label
from forestnav_ros.sim.look import Surface
from forestnav_ros.sim.meshes import FLOATS
from forestnav_ros.vision.pixels import Array, Size

INSTALL = "On Debian or Ubuntu, run: sudo apt install libegl1 libgl1-mesa-dri"


@cache
def context() -> tuple[Any, Any]:
    """PyOpenGL's functions, and the context that they act on from now on, in this thread."""
    mujoco = load_mujoco()
    with _starting():
        made = mujoco.GLContext(16, 16)
        made.make_current()
        from OpenGL import GL
    return GL, made


def load_mujoco() -> Any:
    """It picks its OpenGL as it is imported."""
    if sys.platform == "linux":
        os.environ.setdefault("MUJOCO_GL", "egl")
        os.environ.setdefault("EGL_PLATFORM", "surfaceless")
    os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's threads cost more than they save on pictures this small.
    with _starting():
        import mujoco
    return mujoco


@contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise
    except Exception as error:  # Each layer has its own way to say that a library is missing.
        raise NoOpenGLError(f"the simulator needs OpenGL, which did not start ({error}). {INSTALL}") from error


class Program:
    def __init__(self, kind: str) -> None:
        self._gl = gl = context()[0]
        source = files("forestnav_ros.sim").joinpath("forest.glsl").read_text()
        names = "".join(f"#define {name.name} {name.value}.0\n" for name in (*Label, *Surface))
        names += "".join(f"#define {word}\n" for word in kind.split())
        self._program = gl.glCreateProgram()
        for stage in ("VERTEX", "FRAGMENT"):
            shader = gl.glCreateShader(getattr(gl, f"GL_{stage}_SHADER"))
            gl.glShaderSource(shader, f"#version 330\n#define {stage}\n{names}{source}")
            gl.glCompileShader(shader)
            gl.glAttachShader(self._program, shader)
        gl.glLinkProgram(self._program)
        if not gl.glGetProgramiv(self._program, gl.GL_LINK_STATUS):
            raise NoOpenGLError(f"the simulator needs OpenGL 3.3: {gl.glGetProgramInfoLog(self._program)!r}. {INSTALL}")
        self._uniforms: dict[str, tuple[int, object]] = {}

    def use(self, **uniforms: Any) -> None:
        gl = self._gl
        gl.glUseProgram(self._program)
        for name, value in uniforms.items():
            place, held = self._uniforms.get(name) or (gl.glGetUniformLocation(self._program, name), None)
            self._uniforms[name] = place, value
            if place < 0 or value is held:
                continue
            if isinstance(value, int):
                gl.glUniform1i(place, value)
            elif np.ndim(value) == 2:
                getattr(gl, f"glUniformMatrix{len(value)}fv")(place, 1, True, np.float32(value))
            else:
                getattr(gl, f"glUniform{np.size(value)}f")(place, *np.ravel(value).tolist())


@cache
def program(kind: str) -> Program:
    return Program(kind)


class Canvas:
    """A picture to draw on, with the textures and meshes that are drawn. They are freed together."""

    def __init__(self, size: Size) -> None:
        self._gl = gl = context()[0]
        self._size, self._textures, self._arrays, self._buffers = (
            size,
            list[tuple[Any, int]](),
            list[int](),
            list[int](),
        )
        self._frame, self._planes = gl.glGenFramebuffers(1), gl.glGenRenderbuffers(2)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._frame)
        layouts = (gl.GL_RGBA8, gl.GL_COLOR_ATTACHMENT0), (gl.GL_DEPTH_COMPONENT32F, gl.GL_DEPTH_ATTACHMENT)
        for plane, (layout, role) in zip(self._planes, layouts, strict=True):
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, plane)
            gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, layout, *size)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, role, gl.GL_RENDERBUFFER, plane)

    def texture(self, pixels: Array, mipmaps: bool = False) -> int:
        """One RGBA picture, or a stack of them, mirrored at its edges. Returns its unit."""
        gl = self._gl
        target, upload = (
            (gl.GL_TEXTURE_2D, gl.glTexImage2D) if pixels.ndim == 3 else (gl.GL_TEXTURE_2D_ARRAY, gl.glTexImage3D)
        )
        self._textures.append((target, gl.glGenTextures(1)))
        gl.glBindTexture(*self._textures[-1])
        upload(
            target,
            0,
            gl.GL_RGBA8,
            *pixels.shape[-2::-1],
            0,
            gl.GL_RGBA,
            gl.GL_UNSIGNED_BYTE,
            np.ascontiguousarray(pixels),
        )
        gl.glTexParameteri(target, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_NEAREST if mipmaps else gl.GL_LINEAR)
        for axis in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(target, axis, gl.GL_MIRRORED_REPEAT)
        if mipmaps:
            gl.glGenerateMipmap(target)
        return len(self._textures) - 1

    def mesh(self, vertices: Array) -> tuple[int, int]:
        gl = self._gl
        self._arrays.append(gl.glGenVertexArrays(1))
        self._buffers.append(gl.glGenBuffers(1))
        gl.glBindVertexArray(self._arrays[-1])
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[-1])
        gl.glBufferData(gl.GL_ARRAY_BUFFER, vertices.nbytes, vertices, gl.GL_STATIC_DRAW)
        for number, count in enumerate((3, 3, 3, 2)):
            gl.glEnableVertexAttribArray(number)
            gl.glVertexAttribPointer(number, count, gl.GL_FLOAT, False, 4 * FLOATS, ctypes.c_void_p(12 * number))
        return self._arrays[-1], len(vertices)

    def begin(self) -> None:
        gl = self._gl
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._frame)
        gl.glViewport(0, 0, *self._size)
        for unit, texture in enumerate(self._textures):
            gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
            gl.glBindTexture(*texture)
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glDepthFunc(gl.GL_LEQUAL)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)

    def draw(self, mesh: tuple[int, int]) -> None:
        if mesh[1]:
            self._gl.glBindVertexArray(mesh[0])
            self._gl.glDrawArrays(self._gl.GL_TRIANGLES, 0, mesh[1])

    def colours(self) -> Array:
        return self._read(np.empty((*self._size[::-1], 4), np.uint8), self._gl.GL_RGBA, self._gl.GL_UNSIGNED_BYTE)

    def depths(self) -> Array:
        return self._read(np.empty(self._size[::-1], np.float32), self._gl.GL_DEPTH_COMPONENT, self._gl.GL_FLOAT)

    def _read(self, into: Array, layout: Any, number: Any) -> Array:
        self._gl.glReadPixels(0, 0, *self._size, layout, number, into)
        return into

    def close(self) -> None:
        gl = self._gl
        gl.glDeleteTextures([texture for _, texture in self._textures])
        gl.glDeleteVertexArrays(len(self._arrays), self._arrays)
        gl.glDeleteBuffers(len(self._buffers), self._buffers)
        gl.glDeleteRenderbuffers(2, self._planes)
        gl.glDeleteFramebuffers(1, [self._frame])
