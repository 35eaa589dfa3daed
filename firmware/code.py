"""Wheel encoders on an ItsyBitsy M4, in CircuitPython. Copy this file and boot.py to its CIRCUITPY drive.

Fifty times a second it sends

    $BOOT,SEQUENCE,MILLISECONDS,LEFT,RIGHT*CRC

BOOT is drawn at random at each start. LEFT and RIGHT are running totals of ticks, so a lost line loses no distance.
CRC is the CRC-16/XMODEM of all between $ and *, as four hexadecimal digits.
"""

import os
import time

import board
import rotaryio
import supervisor
import usb_cdc

LEFT_PINS = board.D9, board.D10
RIGHT_PINS = board.D11, board.D12
PERIOD_S = 0.02


def crc16(data):
    crc = 0
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ 0x1021 if crc & 0x8000 else crc << 1) & 0xFFFF
    return crc


def main():
    left, right = (rotaryio.IncrementalEncoder(a, b, divisor=1) for a, b in (LEFT_PINS, RIGHT_PINS))
    boot, sequence = int.from_bytes(os.urandom(3), "little"), 0
    port = usb_cdc.data
    port.write_timeout = 0  # A host that does not read must not stop the loop.
    while True:
        if port.connected:
            body = f"{boot},{sequence},{supervisor.ticks_ms()},{left.position},{right.position}".encode()
            port.write(b"$" + body + f"*{crc16(body):04X}\n".encode())
        sequence = (sequence + 1) & 0xFFFF
        time.sleep(PERIOD_S)


main()
