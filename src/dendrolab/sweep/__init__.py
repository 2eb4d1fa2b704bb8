"""The steps of a sweep as plain functions."""
