"""The installer runs this in a new version before it gives up the old one. It opens no records."""

from importlib import import_module

if __name__ == "__main__":
    for module in ("ssl", "sqlcipher3", "cv2", "scipy.linalg", "PySide6.QtWidgets", "app.cli"):
        import_module(module)
