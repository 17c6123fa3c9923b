"""A small table that shows every kind of column, for people to start from."""

TEMPLATE = b"""name,length,width,colour,candidates,label
first,5.1,3.5,brown,owl|hawk,owl
second,4.9,3.0,grey,owl|crow,
third,6.3,2.9,black,crow,crow
fourth,6.5,,black,crow|hawk,crow
fifth,5.8,2.7,brown,hawk|owl,hawk
sixth,5.9,2.8,grey,hawk|crow|owl,
"""
