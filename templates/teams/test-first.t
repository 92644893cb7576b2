t("GOAL", 3, tester, builder, critic)
