"""Good trees for graphs of any size: starting trees and annealing."""
