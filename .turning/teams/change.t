t("GOAL", 2, tester, builder, t:review(critic:durability, critic:simplicity))
