"""The devices on the rover. Each raises `DeviceError` when it is lost, and can then be opened again."""
