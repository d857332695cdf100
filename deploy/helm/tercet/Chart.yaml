apiVersion: v2
name: tercet
description: Parses Python, embeds code, and verifies ports
version: 0.1.0
appVersion: 0.1.0
