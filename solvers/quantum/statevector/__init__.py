"""Ideal quantum computers, simulated exactly by keeping the amplitude of every state."""
