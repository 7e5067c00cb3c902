"""Asking for a password, and opening the records with it."""

import argparse
import getpass
import sys

from app.records.records import Records, open_records
from resources.language import Language, UserError, text


def read_secret(arguments: argparse.Namespace, prompt: str, twice: str = "") -> str:
    if arguments.password_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if not sys.stdin.isatty():
        raise UserError(text("There is no terminal to ask for the password. Use --password-stdin."))
    secret = getpass.getpass(f"{prompt}: ")
    if twice and getpass.getpass(f"{twice}: ") != secret:
        raise UserError(text("The two passwords differ."))
    return secret


def log_in(arguments: argparse.Namespace, say: Language) -> Records:
    return open_records(arguments.data, arguments.user, read_secret(arguments, say("Password")))
