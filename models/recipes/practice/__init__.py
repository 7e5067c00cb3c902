"""The recipe of the practice pictures: averages of many people, with drawn detail. They show nobody."""
