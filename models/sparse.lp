\ hcmilp sparse model, format version 1
\ this model is a relaxation: its optimum bounds the best cost, and need not be a tree's cost
\ Dasgupta cost = 1 * objective
\ vertex 0: "0"
\ vertex 1: "1"
\ vertex 2: "2"
\ vertex 3: "3"
Minimize
 cost: + z_0_1_2 + z_0_1_3 + z_0_3_1 + z_0_3_2 + z_1_2_0 + z_1_2_3
  + z_2_3_0 + z_2_3_1 + 8 one
Subject To
 constant: one = 1
Binaries
 z_0_1_2
 z_0_1_3
 z_0_3_1
 z_0_3_2
 z_1_2_0
 z_1_2_3
 z_2_3_0
 z_2_3_1
 one
End
