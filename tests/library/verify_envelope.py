"""Checks a DSSE envelope against a public key with securesystemslib, and prints its payload."""

import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

envelope = Envelope.from_dict(json.loads(Path(sys.argv[1]).read_bytes()))
public_key = load_pem_public_key(Path(sys.argv[2]).read_bytes())
envelope.verify([SSlibKey.from_crypto(public_key, keyid=next(iter(envelope.signatures)))], 1)
sys.stdout.buffer.write(envelope.payload)
