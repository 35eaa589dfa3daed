"""Gives the board one serial port, for data only, so that nothing the host sends can stop the program."""

import usb_cdc

usb_cdc.enable(console=False, data=True)
