"""Makes the messages, bags and models that tests feed to the product."""

import csv
from pathlib import Path

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from forestnav_ros.vision.rotations import to_quaternion

STORE = get_typestore(Stores.ROS2_JAZZY)
START = 1_700_000_000
SAMPLE = Path(__file__).parents[1] / "bags/sample"


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def message(kind, **given):
    """Every field that is not given is zero or empty. A dict stands for an inner message."""
    name, values = kind if "/msg/" in kind else kind.replace("/", "/msg/"), {}
    for field, (node, detail) in STORE.fielddefs[name][1]:
        if node.name == "NAME":
            value = given.get(field, {})
            values[field] = message(detail, **value) if isinstance(value, dict) else value
        elif node.name == "BASE":
            values[field] = given.get(field, "" if detail[0] == "string" else 0)
        elif detail[0][0].name == "BASE" and detail[0][1][0] != "string":
            values[field] = np.asarray(given.get(field, np.zeros(detail[1])), detail[0][1][0]).ravel()
        else:
            values[field] = given.get(field, [])
    return STORE.types[name](**values)


def header(time, frame=""):
    seconds, nanoseconds = divmod(round(time * 1e6) * 1000, 10**9)
    return {"stamp": {"sec": seconds, "nanosec": nanoseconds}, "frame_id": frame}


def quaternion(rotation):
    return dict(zip("xyzw", to_quaternion(rotation), strict=True))


def jpeg(picture, time=0.0, frame="camera", named="jpeg"):
    data = cv2.imencode(".jpg", picture)[1]
    return message("sensor_msgs/CompressedImage", header=header(time, frame), format=named, data=data)


def raw(pixels, encoding="bgr8", time=0.0, padding=0, **changes):
    height, width = pixels.shape[:2]
    data = np.pad(np.ascontiguousarray(pixels).view(np.uint8).reshape(height, -1), ((0, 0), (0, padding)))
    fields = {"height": height, "width": width, "encoding": encoding, "step": data.shape[1], "data": data}
    return message("sensor_msgs/Image", header=header(time), **(fields | changes))


def odometry(time, x, y, yaw):
    pose = {"position": {"x": x, "y": y}, "orientation": {"z": np.sin(yaw / 2), "w": np.cos(yaw / 2)}}
    return message("nav_msgs/Odometry", header=header(time, "odom"), pose={"pose": pose})


def write_bag(path, records):
    """`records` are topic, log time and message."""
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        connections = {}
        for topic, time, content in sorted(records, key=lambda record: record[1]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, content.__msgtype__, typestore=STORE)
            writer.write(
                connections[topic], round(time * 1e6) * 1000, STORE.serialize_cdr(content, content.__msgtype__)
            )
    return path


def colour_model(path, weights, dtype="float32", softmax=False, channels_first=False, signature=None):
    """A real LiteRT file, whose outputs are `weights` times a picture's mean red, green and blue."""
    tensors, operators, buffers = [], [], [schema.BufferT()]

    def tensor(shape, kind, values=None, quantisation=None):
        made = schema.TensorT(shape=list(shape), type=getattr(schema.TensorType, kind.upper()), name=str(len(tensors)))
        if values is not None:
            made.buffer = len(buffers)
            buffers.append(schema.BufferT(data=np.frombuffer(np.asarray(values, kind).tobytes(), np.uint8)))
        if quantisation:
            made.quantization = schema.QuantizationParametersT(scale=[quantisation[0]], zeroPoint=[quantisation[1]])
        tensors.append(made)
        return len(tensors) - 1

    def operate(name, inputs, output, options=None):
        operator = schema.OperatorT(opcodeIndex=len(operators), inputs=inputs, outputs=[output], builtinOptions=options)
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        operators.append((getattr(schema.BuiltinOperator, name), operator))
        return output

    shape, axes = ((1, 3, 96, 128), (2, 3)) if channels_first else ((1, 96, 128, 3), (1, 2))
    zero, out = {"float32": None, "uint8": 0, "int8": -128}[dtype], (1, len(weights))
    first = last = tensor(shape, dtype, quantisation=None if zero is None else (1 / 255, zero))
    if zero is not None:
        last = operate("DEQUANTIZE", [last], tensor(shape, "float32"))
    last = operate("MEAN", [last, tensor([2], "int32", axes)], tensor((1, 3), "float32"), schema.ReducerOptionsT())
    dense = [last, tensor(np.shape(weights), "float32", weights), -1]
    last = operate("FULLY_CONNECTED", dense, tensor(out, "float32"), schema.FullyConnectedOptionsT())
    if softmax:
        last = operate("SOFTMAX", [last], tensor(out, "float32"), schema.SoftmaxOptionsT(beta=1.0))
    if zero is not None:
        last = operate(
            "QUANTIZE", [last], tensor(out, dtype, quantisation=(1 / 256, zero) if softmax else (0.04, zero + 128))
        )

    graph = schema.SubGraphT(tensors=tensors, inputs=[first], outputs=[last], operators=[op for _, op in operators])
    codes = [schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code) for code, _ in operators]
    model = schema.ModelT(version=3, operatorCodes=codes, subgraphs=[graph], buffers=buffers)
    if signature:
        ends = [[schema.TensorMapT(name="x", tensorIndex=index)] for index in (first, last)]
        model.signatureDefs = [schema.SignatureDefT(*ends, signatureKey=signature)]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())
    return path
