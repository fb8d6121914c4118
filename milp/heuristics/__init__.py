"""Good trees and valid bounds for graphs of any size, with no promise that they meet."""
