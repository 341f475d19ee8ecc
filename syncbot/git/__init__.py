"""Runs git, and reads trees and history through it."""
